from realgain.cli.main import run_console_script

run_console_script()
