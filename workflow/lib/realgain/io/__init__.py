"""File formats, with size limits: CSV, Excel, Parquet, JSON, YAML, git, compression and Python source."""
