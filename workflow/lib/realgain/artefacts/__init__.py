"""Download files that are pinned to a commit or a package version."""
