"""Finding each dataset's entry, and adding those that are missing."""

import posixpath
import re
from collections import Counter, defaultdict

from lintage.files.yaml_edit.document import Document, Unsafe
from lintage.files.yaml_nodes import named_items, text_of, value_at
from lintage.model import Dataset, Model, Snapshot, Source
from lintage.platforms.dbt.fixes.entry import Entry, is_templated
from lintage.platforms.dbt.fixes.plan import OUTDATED, Plan
from lintage.platforms.yaml_entries import entry_key, version_in

_SECTIONS = ("models", "seeds", "snapshots")
# In the pattern of a file's name. No path can hold them.
_NAME, _FOLDER, _SECTION = "/name/", "/folder/", "/section/"
_GENERIC = re.compile(rf"[_\d]*(schema|properties|{_SECTION})\.ya?ml")


def find_entries(plan: Plan) -> None:
    for dataset in plan.project.datasets:
        found = plan.files.entries.get(entry_key(dataset))
        if found and dataset.package_name == plan.project.name:
            document, node = found
            version = version_in(node, dataset)
            is_versioned = value_at(node, "versions") or (
                isinstance(dataset, Model) and dataset.version
            )
            if version or not is_versioned:
                plan.keep(Entry(dataset, document, node, version))


def add_entries(plan: Plan, datasets: list[Dataset]) -> None:
    if not (missing := [it for it in datasets if it not in plan.entries]):
        return
    homes = _Homes(plan)
    for dataset in missing:
        try:
            document = homes.of(dataset)
        except Unsafe as refusal:
            plan.leave(dataset.display_name, None, str(refusal))
            continue
        with plan.trying("entry", document, dataset.display_name):
            if not document.root.value and plan.habits.states_version:
                document.put(document.root, ["version"], 2)
            node = document.append(document.root, entry_key(dataset)[:1], {"name": dataset.name})
            plan.keep(Entry(dataset, document, node))


class _Homes:
    """Where a new entry goes."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._siblings: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._own_files: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        patterns: dict[str, tuple[str, str]] = {}
        sizes = Counter(document for document, _ in plan.files.entries.values())
        for dataset, entry in plan.entries.items():
            if isinstance(dataset, Source):
                continue
            section, path = entry_key(dataset)[0], entry.document.path
            place = section, _folder(dataset)
            pattern = _pattern(path, section, dataset.name if sizes[entry.document] == 1 else None)
            patterns[path] = section, pattern
            if _NAME in pattern:
                self._own_files[place][pattern] += 1
            else:
                self._siblings[place][path] += 1
        counts = Counter(pattern for _, pattern in patterns.values())
        # A name that is used once may be about what that file holds.
        usual = [
            (section, it)
            for section, it in patterns.values()
            if counts[it] > 1 or _NAME in it or _FOLDER in it or _GENERIC.fullmatch(it)
        ]
        self._patterns = {
            section: _commonest(Counter(it for kind, it in usual if kind == section))
            or _commonest(Counter(it for _, it in usual))
            or f"_{_SECTION}.yml"
            for section in _SECTIONS
        }
        self._templated = {
            document.path
            for (_, name), (document, _) in plan.files.entries.items()
            if is_templated(name)
        }
        self._version_files = {
            text_of(value_at(version, "defined_in")) or f"{name}_v{number}"
            for (_, name), (_, node) in plan.files.entries.items()
            for number, version in named_items(value_at(node, "versions"), "v")
        }

    def of(self, dataset: Dataset) -> Document:
        self._check(dataset)
        section, folder = place = entry_key(dataset)[0], _folder(dataset)
        path = _commonest(self._siblings[place])
        if not path:
            pattern = _commonest(self._own_files[place]) or self._patterns[section]
            words = {_NAME: dataset.name, _FOLDER: posixpath.basename(folder), _SECTION: section}
            name = re.sub("|".join(words), lambda it: words[it[0]].replace("/", "_"), pattern)
            path = posixpath.join(folder, name)
        return self._plan.files.document_at(path)

    def _check(self, dataset: Dataset) -> None:
        """dbt refuses a project in which a dataset has two entries."""
        files, section = self._plan.files, entry_key(dataset)[0]
        described_in = dataset.yaml_path and posixpath.normpath(dataset.yaml_path)
        if files.errors:
            raise Unsafe("its entry may be in a file that could not be read")
        if described_in in self._templated or (isinstance(dataset, Source) and self._templated):
            raise Unsafe("its entry may be one whose name is Jinja")
        if described_in and described_in not in files.documents:
            raise Unsafe(f"its entry was in {described_in}, which is not among the project's files")
        if (
            isinstance(dataset, Source)
            or (isinstance(dataset, Model) and dataset.version)
            or (isinstance(dataset, Snapshot) and dataset in self._plan.outdated)
            or (section, dataset.name) in files.entries
            or dataset.name in self._version_files
            or posixpath.normpath(dataset.original_file_path) not in files.modified
            or dataset.original_file_path.endswith((".yml", ".yaml"))
        ):
            raise Unsafe(OUTDATED)
        for other in _SECTIONS:
            if (other, dataset.name) in files.entries:
                raise Unsafe(f"its entry is under '{other}'. Move it to '{section}'")


def _folder(dataset: Dataset) -> str:
    return posixpath.dirname(posixpath.normpath(dataset.original_file_path))


def _pattern(path: str, section: str, only_dataset: str | None) -> str:
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    words = {section: _SECTION, only_dataset: _NAME}
    words.setdefault(posixpath.basename(folder), _FOLDER)
    either = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    return re.sub(rf"(?<![^\W_])(?:{either})(?![^\W_])", lambda it: words[it[0]], stem) + suffix


def _commonest(counts: Counter[str]) -> str | None:
    return max(counts, key=counts.__getitem__, default=None)
