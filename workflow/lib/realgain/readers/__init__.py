"""Read harness logs and tables into score tables. `detection.read_log` is the entry point."""
