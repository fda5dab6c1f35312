"""The `realgain` command. Each subcommand imports its dependencies only when it runs."""
