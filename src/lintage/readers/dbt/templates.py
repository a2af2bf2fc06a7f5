"""What a manifest and its project give to the rendering of models."""

from collections.abc import Sequence
from typing import Any

from lintage.model import Model, Project, Snapshot
from lintage.sql.inputs import Parent, Rendered


def project_vars(project: Project) -> dict[str, Any]:
    """The vars that the project's files set, as plain data. Empty where there are no files."""
    return {}


class Templates:
    """Making one is cheap, and imports no Jinja."""

    def __init__(self, project: Project, variables: dict[str, Any]) -> None:
        self._project = project

    def fingerprint(self, model: Model | Snapshot) -> str:
        """Changes with anything but the parents that `render` could depend on."""
        return model.raw_code or ""

    def render(self, model: Model | Snapshot, parents: Sequence[Parent], own: Parent) -> Rendered:
        """This never raises."""
        return Rendered(None, "not rendered")
