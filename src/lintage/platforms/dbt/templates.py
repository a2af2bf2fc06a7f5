"""What a manifest and its project give to the rendering of models."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from lintage.errors import LintageError
from lintage.lineage.inputs import Parent, Rendered
from lintage.model import Dataset, Model, Project, Snapshot, Source
from lintage.platforms.dbt.folder import DbtFolder
from lintage.platforms.dbt.jinja.inputs import Library, Link, Node, Variables
from lintage.platforms.dbt.origin import ManifestOrigin
from lintage.platforms.dbt.packages import find_packages

if TYPE_CHECKING:
    from lintage.platforms.dbt.jinja.renderer import Renderer

# What a model can read of itself. The rest changes from one run of dbt to the next.
_READABLE_FIELDS = (
    *("unique_id", "name", "resource_type", "package_name", "fqn", "path", "original_file_path"),
    *("database", "schema", "alias", "relation_name", "language", "raw_code", "raw_sql"),
    *("config", "unrendered_config", "tags", "meta", "description", "columns", "constraints"),
    *("group", "access", "version", "latest_version", "deprecation_date", "patch_path", "docs"),
    *("refs", "sources", "metrics", "contract", "checksum"),
)


class _MacroCode(msgspec.Struct):
    macro_sql: msgspec.Raw = msgspec.Raw()


def origin_of(project: Project) -> ManifestOrigin:
    assert isinstance(project.origin, ManifestOrigin)
    return project.origin


def project_vars(project: Project) -> dict[str, Any]:
    """The vars that the project's files set, as plain data. Empty where there are no files."""
    if not project.folder:
        return {}
    root = DbtFolder(project.folder)
    if not root.settings:
        return {}
    variables: dict[str, Any] = msgspec.to_builtins(find_packages(root).variables({}))
    return variables


class Templates:
    """Renders a project's models. It is cheap to make: Jinja is imported at the first render."""

    def __init__(self, project: Project, variables: dict[str, Any]) -> None:
        self._project = project
        self._origin = origin_of(project)
        self._variables = variables
        self._renderer: Renderer | None = None

    def fingerprint(self, model: Model | Snapshot) -> str:
        """A hash of everything that `render` could depend on, apart from the parents."""
        return hashlib.sha256(self._shared_digest + msgspec.json.encode(_node(model))).hexdigest()

    def render(
        self,
        model: Model | Snapshot,
        parents: Sequence[Parent],
        this: Parent,
        *,
        incremental: bool = False,
    ) -> Rendered:
        """Render a model's SQL. A failure is reported in the result, and never raised."""
        from lintage.platforms.dbt.jinja.renderer import Renderer

        try:
            self._renderer = self._renderer or Renderer(self._library())
            node = replace(_node(model), incremental=incremental)
            return self._renderer.render(node, parents, this)
        except (LintageError, msgspec.ValidationError) as error:
            return Rendered(None, str(error))

    @cached_property
    def _shared_digest(self) -> bytes:
        """The part of the fingerprint that all models share."""
        origin = self._origin
        shared = (self._project.name, self._project.adapter, self._variables)
        digest = hashlib.sha256(repr(shared).encode())
        # Only the code: a macro's entry also holds the time at which it was parsed.
        for unique_id, entry in sorted((origin.manifest.macros or {}).items()):
            digest.update(unique_id.encode())
            digest.update(origin.artifact.decode(_MacroCode, entry).macro_sql)
        return digest.digest()

    def _library(self) -> Library:
        def code(unique_id: str) -> str:
            macro = self._origin.macro(unique_id)
            return (macro.macro_sql or "") if macro else ""

        return Library(
            self._project.name,
            self._project.adapter or "",
            list(self._origin.manifest.macros or ()),
            code,
            msgspec.convert(self._variables, Variables),
        )


def _node(model: Model | Snapshot) -> Node:
    raw = model.raw
    record = {key: raw[key] for key in _READABLE_FIELDS if key in raw}
    # Which macros it lists depends on whether dbt compiled it or only parsed it.
    record["depends_on"] = {"nodes": model.depends_on["nodes"]}
    links = tuple(_link(parent) for parent in model.parents if isinstance(parent, Dataset))
    return Node(model.package_name, model.raw_code or "", msgspec.json.encode(record), links)


def _link(parent: Dataset) -> Link:
    names = parent.unique_id, parent.package_name, parent.name
    if isinstance(parent, Source):
        return Link(*names, source=parent.source_name)
    if not isinstance(parent, Model):
        return Link(*names)
    return Link(
        *names,
        version=None if parent.version is None else str(parent.version),
        latest=str(parent.version) == str(parent.latest_version),
        ephemeral=parent.materialization == "ephemeral",
    )
