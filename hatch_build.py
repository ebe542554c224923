"""Points the suite's wheel at the workspace's folders, because pip does not read uv's sources."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.requirements import Requirement


class LocalMembers(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():
            return  # built from an sdist, to be installed beside the members' own wheels
        folders = {
            tomllib.loads(file.read_text(encoding="utf-8"))["project"]["name"]: file.parent
            for members in self.metadata.config["tool"]["uv"]["workspace"]["members"]
            for file in root.glob(f"{members}/pyproject.toml")
        }
        dependencies = self.metadata.core.dependencies
        for index, line in enumerate(dependencies):
            requirement = Requirement(line)
            requirement.url = folders[requirement.name].as_uri()
            dependencies[index] = str(requirement)
