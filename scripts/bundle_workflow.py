"""Build hook: put the workflow inside the wheel, so that `realgain run` needs no checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED_PATHS = ("Snakefile", "workflow/rules", "workflow/profiles", "config", "envs")


class BundleWorkflow(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add the workflow's files to `build_data`, unless `version` is an editable install."""
        # An editable install reads the checkout; a copy would go stale.
        if version != "editable":
            build_data["force_include"] = {
                str(Path(self.root, path)): f"realgain/bundled/{path}" for path in BUNDLED_PATHS
            }
