"""Builds the web page into the package. Without Node.js, everything else is still built."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageBuild(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        web = Path(self.root, "web")
        if not (npm := shutil.which("npm")):
            self.app.display_warning("Node.js is missing, so `serve` and `report` have no page.")
            return
        try:
            if not (web / "node_modules").is_dir():
                subprocess.run([npm, "ci", "--omit=dev"], cwd=web, check=True)
            subprocess.run([npm, "run", "--silent", "build"], cwd=web, check=True)
        except subprocess.CalledProcessError:
            self.app.display_warning("The page did not build, so `serve` and `report` lack it.")
