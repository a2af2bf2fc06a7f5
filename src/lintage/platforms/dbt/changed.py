"""From the changed files of a dbt project to the subjects that they define or describe."""

import os
import re
from collections.abc import Iterator, Mapping

from lintage.errors import LintageError
from lintage.files import read_text, short_path
from lintage.files.git import WorkingTree
from lintage.model import Dataset, Project, Seed, Snapshot, Subject, Test, UnitTest
from lintage.platforms.dbt.changed_files import (
    DEPENDENCY_FILES,
    changed_files,
    package_folders,
)
from lintage.platforms.dbt.freshness import stale_files
from lintage.platforms.dbt.parsed_files import ChangedFile, file_key
from lintage.platforms.reader import Edits
from lintage.platforms.yaml_changes import (
    config_along,
    dbt_document,
    differing_keys,
    earlier_dbt_document,
    entries_of,
)
from lintage.platforms.yaml_entries import EntryKey, entry_key

# Captures a doc block's name and its text.
_DOC_BLOCK = r"(?s)\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)(?:\{%-?\s*enddocs\s*-?%\}|\Z)"
# Captures the function, its first argument, and any second one.
_REF_OR_SOURCE = r"""\b(ref|source)\(\s*['"]([^'"]+)['"](?:\s*,\s*['"]([^'"]+)['"])?"""
# Where a kind's section of dbt_project.yml is not its name with an s.
_SECTIONS = {"test": ("tests", "data_tests"), "semantic_model": ("semantic-models",), "macro": ()}


def edits_in(project: Project, tree: WorkingTree) -> Edits:
    notes: list[str] = []
    folders = package_folders(project, notes)
    files = [
        file for package, folder in folders.items() for file in changed_files(tree, package, folder)
    ]
    change = _Change(project, tree, files)
    changed = {
        *change.by_code(),
        *change.by_entry(notes),
        *change.by_config(),
        *change.by_doc_block(),
        *_in_replaced_packages(project, tree, folders),
    }
    _require_fresh_manifest(project, [file for file in files if file in change.meaningful_files])

    affected = changed | set(change.formerly_tested())
    for subject in changed:
        if isinstance(subject, Dataset):
            affected.update(subject.all_tests)
            affected.update(test for test in project.readers[subject] if isinstance(test, UnitTest))
        elif isinstance(subject, Test) and subject.type == "singular":
            affected.update(subject.parents)
    return Edits(affected, tree.changed, notes)


def _require_fresh_manifest(project: Project, files: list[ChangedFile]) -> None:
    if stale := list(stale_files(project, files)):
        more = f" (and {len(stale) - 1} more)" if len(stale) > 1 else ""
        raise LintageError(
            f"{short_path(stale[0].file.path)} {stale[0].cause}{more}, so the change "
            "cannot be judged. Run `dbt parse`, or add --run-dbt-parse."
        )


class _Change:
    """Finds the subjects that the changed files affect, with one method for each kind of file."""

    def __init__(self, project: Project, tree: WorkingTree, files: list[ChangedFile]) -> None:
        self._project = project
        self._subjects = project.subjects.values()
        self._files = files
        paths = {file.path for file in files if not file.path.endswith(".csv")}
        self._before = tree.texts_before(paths)
        # The files that changed in more than layout. Each `by_` method adds those that it finds.
        self.meaningful_files: set[ChangedFile] = set()

    def by_code(self) -> list[Subject]:
        files = self._of_kind("node", "blocks")
        self.meaningful_files.update(files)
        keys = {file.key for file in files}
        if not keys:
            return []
        return [subject for subject in self._subjects if _code_file_key(subject) in keys]

    def by_entry(self, notes: list[str]) -> list[Subject]:
        before, after = [], []
        for file in self._of_kind("yaml"):
            before.append(entries_of(earlier_dbt_document(self._before[file.path])))
            after.append(entries_of(dbt_document(file.path, notes)))
            if before[-1] != after[-1]:
                self.meaningful_files.add(file)
        keys = differing_keys(before, after)
        if not keys:
            return []
        return [subject for subject in self._subjects if not keys.isdisjoint(_entry_keys(subject))]

    def by_config(self) -> Iterator[Subject]:
        for file in self._of_kind("project"):
            before = earlier_dbt_document(self._before[file.path])
            after = dbt_document(file.path, [])  # Reading the project has noted its repeats.
            if before == after:
                continue
            self.meaningful_files.add(file)
            for subject in self._subjects:
                kind = subject.resource_type
                # The root project configures its packages too.
                if file.package in (self._project.name, subject.package_name) and any(
                    config_along(before.get(key), subject.fqn)
                    != config_along(after.get(key), subject.fqn)
                    for key in _SECTIONS.get(kind, (f"{kind}s",))
                ):
                    yield subject

    def by_doc_block(self) -> list[Subject]:
        before: dict[str, str] = {}
        after: dict[str, str] = {}
        for file in self._of_kind("docs"):
            old = _doc_blocks(file, self._before[file.path])
            new = _doc_blocks(file, read_text(file.path) if os.path.isfile(file.path) else "")
            if old != new:
                self.meaningful_files.add(file)
            before |= old
            after |= new
        blocks = {name: text for name, text in after.items() if before.get(name) != text}
        if not blocks:
            return []
        return [subject for subject in self._subjects if _uses_block(subject, blocks)]

    def formerly_tested(self) -> list[Subject]:
        """What a singular test read before it was edited or removed. Only its old text says."""
        names = set()
        for file in self._of_kind("node"):
            if file.is_test:
                for function, first, second in re.findall(_REF_OR_SOURCE, self._before[file.path]):
                    names.add(f"{first}.{second}" if function == "source" else second or first)
        return [dataset for dataset in self._project.datasets if entry_key(dataset)[1] in names]

    def _of_kind(self, *kinds: str) -> list[ChangedFile]:
        return [file for file in self._files if file.kind in kinds]


def _in_replaced_packages(
    project: Project, tree: WorkingTree, folders: Mapping[str, str]
) -> Iterator[Subject]:
    """Everything in a changed submodule or an upgraded package, since git sees no files there."""
    root = folders[project.name]
    upgraded = any(os.path.join(root, name) in tree.changed for name in DEPENDENCY_FILES)
    prefixes = tuple(folder + os.sep for folder in tree.changed_folders)
    if not upgraded and not prefixes:
        return
    for subject in project.subjects.values():
        if folder := folders.get(subject.package_name):
            names = filter(None, (subject.original_file_path, subject.yaml_path))
            inside = any(os.path.join(folder, name).startswith(prefixes) for name in names)
            if inside or (upgraded and folder != root):
                yield subject


def _code_file_key(subject: Subject) -> tuple[str, str]:
    return file_key(subject.package_name, subject.original_file_path)


def _entry_keys(subject: Subject) -> Iterator[EntryKey]:
    yield entry_key(subject)
    if isinstance(subject, Test):
        yield "data_tests", subject.name
    elif isinstance(subject, Seed | Snapshot):
        yield "models", subject.name  # Older versions of dbt accept them there.
    if subject.group:
        yield "groups", subject.group  # That entry names its owner.


def _doc_blocks(file: ChangedFile, text: str) -> dict[str, str]:
    blocks = re.findall(_DOC_BLOCK, text.replace("\r\n", "\n"))
    return {f"doc.{file.package}.{name}": words.strip() for name, words in blocks}


def _uses_block(subject: Subject, blocks: Mapping[str, str]) -> bool:
    """Whether the subject, or one of its columns or arguments, uses any of these doc blocks."""
    record = subject.raw
    for part in (record, *(record.get("columns") or {}).values(), *(record.get("arguments") or ())):
        if "doc_blocks" in part:
            if not blocks.keys().isdisjoint(part["doc_blocks"] or ()):
                return True
        # Where the manifest does not list the blocks that were used, look for their text.
        elif any(text and text in (part.get("description") or "") for text in blocks.values()):
            return True
    return False
