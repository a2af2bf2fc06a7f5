"""What the fixes of one run share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property

from yaml import Node

from lintage.files.yaml_edit.document import Document, Unsafe
from lintage.files.yaml_nodes import items_of, value_at
from lintage.model import Dataset, Project, Subject
from lintage.model.lineage import Lineage
from lintage.platforms.dbt.fixes.doubts import changed_since_catalog, doubted_datasets
from lintage.platforms.dbt.fixes.entry import Entry
from lintage.platforms.dbt.fixes.habits import Habits
from lintage.platforms.dbt.fixes.schema_files import SchemaFiles
from lintage.platforms.dbt.origin import ManifestOrigin
from lintage.platforms.fix_report import Edit, Kind, LeftAlone


class Plan:
    """What is known of the project, the edits made so far, and those that were refused."""

    def __init__(self, project: Project, files: SchemaFiles, origin: ManifestOrigin) -> None:
        self.project = project
        self.files = files
        self.origin = origin
        self.habits = Habits(files, origin.artifacts_folder)
        self.doubts = doubted_datasets(project)
        self.edits: list[Edit] = []
        self.left_alone: list[LeftAlone] = []
        self.entries: dict[Dataset, Entry] = {}
        self._entries_by_node: dict[Node, list[Entry]] = {}
        # No edit changes which versions a shared column describes, so this is read once.
        self._columns = cache(Entry.columns)

    @cached_property
    def changed_since_catalog(self) -> set[Subject]:
        """Ask for it only where there is a catalog."""
        return changed_since_catalog(self.project, self.origin)

    def record_entry(self, entry: Entry) -> None:
        self.entries[entry.dataset] = entry
        self._entries_by_node.setdefault(entry.node, []).append(entry)

    def versions(self, entry: Entry) -> list[Entry]:
        """Every version of the entry's model. Raises `Unsafe` if nothing is known of one."""
        versions = self._entries_by_node[entry.node]
        if len(versions) < len(items_of(value_at(entry.node, "versions"))):
            raise Unsafe("it is shared with a version that is disabled, or has no file")
        return versions

    def versions_sharing(self, entry: Entry, name: str, column: Node) -> list[Entry]:
        """The versions for which this YAML describes the column."""
        if entry.version is None or column in items_of(value_at(entry.version, "columns")):
            return [entry]
        versions = self.versions(entry)
        return [version for version in versions if self._columns(version).get(name) is column]

    def exact_lineage(self, dataset: Dataset) -> Lineage | None:
        """The dataset's lineage, if that is exact and in no doubt."""
        lineage = dataset.lineage
        if lineage and lineage.certainty == "exact" and dataset not in self.doubts:
            return lineage
        return None

    def leave(self, dataset: str, column: str | None, reason: str) -> None:
        """Record that something was left alone, and why."""
        self.left_alone.append(LeftAlone(f"{dataset}.{column}" if column else dataset, reason))

    @contextmanager
    def trying(
        self, kind: Kind, document: Document, dataset: str, column: str | None = None
    ) -> Iterator[None]:
        """Record the one edit that the block makes, or why it could not."""
        try:
            yield
        except Unsafe as refusal:
            verb = "removed" if kind.startswith("stale") else "added"
            self.leave(dataset, column, f"{kind} not {verb}: {refusal}")
        else:
            self.edits.append(Edit(kind, document.path, dataset, column))
