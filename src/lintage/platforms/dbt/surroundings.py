"""What a project's templates can read from outside its manifest: vars, target and environment."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lintage.model import Project
from lintage.platforms.dbt.folder import DbtFolder
from lintage.platforms.dbt.invocation import Invocation
from lintage.platforms.dbt.jinja.inputs import Variables
from lintage.platforms.dbt.packages import Packages, find_packages
from lintage.platforms.dbt.parsing.project import FilesOrigin


class Surroundings(Struct, frozen=True):
    # None where the project's files are not at hand.
    packages: Packages | None = None
    variables: Variables = Variables()
    # A manifest records neither of these.
    target: dict[str, Any] = {}
    environment: Mapping[str, str] | None = None

    def completed_by(self, other: "Surroundings") -> "Surroundings":
        """These, with another state of the project standing in for whatever is not known."""
        if self.environment is not None:
            return self
        variables = self.variables if self.packages else other.variables
        return replace(
            self,
            variables=replace(variables, command_line=other.variables.command_line),
            # Its own relations show its database and schema.
            target={
                key: other.target[key] for key in ("name", "target_name") if key in other.target
            },
            environment=other.environment,
        )


def surroundings_of(project: Project) -> Surroundings:
    origin = project.origin
    if isinstance(origin, FilesOrigin):
        invocation = origin.invocation
        variables = origin.packages.variables(invocation.vars)
        target = _known_target(invocation)
        return Surroundings(origin.packages, variables, target, invocation.environment)
    if not project.folder:
        return Surroundings()
    root = DbtFolder(project.folder)
    if not root.settings:
        return Surroundings()
    packages = find_packages(root)
    return Surroundings(packages, packages.variables({}))


def _known_target(invocation: Invocation) -> dict[str, Any]:
    """The target without its made-up values, under whichever names they stand."""
    return {
        key: value
        for key, value in invocation.target.items()
        if not any(value is made_up for made_up in invocation.stand_ins.values())
    }
