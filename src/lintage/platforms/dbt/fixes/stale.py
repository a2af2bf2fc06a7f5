"""Removing the YAML of columns and models that certainly no longer exist."""

from collections import Counter
from functools import cache, partial

from yaml import Node

from lintage.files.yaml_edit.document import Unsafe
from lintage.files.yaml_nodes import is_blank, items_of, named_items, text_of, value_at
from lintage.model import Dataset, Project, Source, normalize_name
from lintage.model.keys import dependants, names_in
from lintage.model.mentions import mentions
from lintage.platforms.dbt.fixes.entry import Entry, has_tests, is_templated, listed_columns
from lintage.platforms.dbt.fixes.plan import Plan

_NOT_ASKED = "add --remove-stale to remove it"
_GUARDED = "a test or a constraint is on it"


def remove_columns(plan: Plan, entry: Entry, asked: bool) -> None:
    """Remove the columns that the dataset no longer has. Unless `asked`, only report them."""
    if isinstance(entry.dataset, Source):
        return
    columns = entry.columns()
    stale = _absent_columns(plan, entry.dataset, list(columns))
    if not stale:
        return
    remover = _ColumnRemover(plan, entry, stale)
    for name in stale:
        column = columns[name]
        label = text_of(value_at(column, "name")) or name
        with plan.trying("stale column", entry.document, entry.dataset.display_name, label):
            remover.remove(name, column, asked)


class _ColumnRemover:
    """Removes an entry's stale columns. What the checks need is worked out once for them all."""

    def __init__(self, plan: Plan, entry: Entry, stale: list[str]) -> None:
        self._plan = plan
        self._entry = entry
        self._own_columns = listed_columns(entry.own_node)
        self._model_columns = listed_columns(entry.node)
        self._times_listed = {
            node: Counter(
                normalize_name(name) for name, _ in named_items(value_at(node, "columns"))
            )
            for node in {entry.own_node, entry.node}
        }
        self._reasons_to_keep = cache(partial(_reasons_to_keep, plan))
        self._absent_from = cache(lambda dataset: set(_absent_columns(plan, dataset, stale)))

    def remove(self, name: str, column: Node, asked: bool) -> None:
        entry = self._entry
        self._check_unused(name, column)
        if self._own_columns.get(name) is column:
            holder = entry.own_node
            if entry.version and name in self._model_columns:
                raise Unsafe("it takes the place of the model's column of that name")
        else:
            holder = entry.node
            if any(_chooses_by_name(version, name) for version in self._plan.versions(entry)):
                raise Unsafe("a version includes or excludes it by name")
        if self._times_listed[holder][name] > 1:
            raise Unsafe("it is listed twice")
        if not asked:
            raise Unsafe(_NOT_ASKED)
        entry.document.remove(holder, "columns", column)

    def _check_unused(self, name: str, column: Node) -> None:
        """Raise `Unsafe` if anything needs the column, in any version that shares its YAML."""
        if _is_guarded(column):
            raise Unsafe(_GUARDED)
        for version in self._plan.versions_sharing(self._entry, name, column):
            if name not in self._absent_from(version.dataset):
                raise Unsafe("another version may have it")
            if version.has_contract:
                raise Unsafe("its contract is on it")
            if reason := self._reasons_to_keep(version).get(name):
                raise Unsafe(reason)


def remove_entries(plan: Plan, asked: bool) -> None:
    """Remove the entries of models and seeds that are gone. Unless `asked`, only report them."""
    existing = _existing_names(plan)
    for document in plan.files.documents.values():
        for section in ("models", "seeds"):
            for name, node in list(named_items(value_at(document.root, section))):
                if name.lower() in existing or is_templated(name) or value_at(node, "versions"):
                    continue
                with plan.trying("stale entry", document, name):
                    if any(map(_is_guarded, [node, *items_of(value_at(node, "columns"))])):
                        raise Unsafe(_GUARDED)
                    if value_at(node, "config", "enabled"):
                        raise Unsafe("it may only be disabled")
                    if plan.project.unread.packages:
                        raise Unsafe("it may be in a package that is not installed. Run `dbt deps`")
                    if not asked:
                        raise Unsafe(_NOT_ASKED)
                    document.remove(document.root, section, node)


def _existing_names(plan: Plan) -> set[str]:
    """The names of all datasets, in lower case.

    A disabled model, a package's, and one that .dbtignore hides all still exist.
    """
    subjects = plan.project.subjects.values()
    names = {subject.name for subject in subjects if isinstance(subject, Dataset)}
    names |= plan.origin.disabled_names() | plan.files.stems
    return set(map(str.lower, names))


def _absent_columns(plan: Plan, dataset: Dataset, names: list[str]) -> list[str]:
    """The columns among `names` that the dataset certainly does not have."""
    lineage = plan.exact_lineage(dataset)
    if not (lineage and lineage.is_complete):
        return []
    produced = {normalize_name(column.name) for column in lineage.columns}
    doubted = plan.project.derived(_uncatalogued_columns) if lineage.stars else set()
    absent = []
    for name in names:
        # A dotted name is a field of a struct.
        is_produced = name in produced or name.partition(".")[0] in produced
        if not (is_produced or name in doubted or is_templated(name)):
            absent.append(name)
    return absent


def _uncatalogued_columns(project: Project) -> set[str]:
    """The columns that sources declare and the catalog lacks. A `*` may yet bring them."""
    names: set[str] = set()
    for source in project.subjects.values():
        if isinstance(source, Source) and (built := source.catalog_columns):
            declared = {normalize_name(column.name) for column in source.columns}
            names |= declared - {normalize_name(column.name) for column in built}
    return names


def _reasons_to_keep(plan: Plan, entry: Entry) -> dict[str, str]:
    """Why columns have to stay, by name: something in the project refers to them."""
    written = entry.as_written()
    constraints = list(written.constraints)
    for column in written.columns:
        constraints += column.constraints
    texts: list[str] = []
    for constraint in constraints:
        texts.append(constraint.expression or "")
        texts += constraint.columns or ()
    referred_to = (
        *map(normalize_name, texts),
        *names_in(" ".join(texts)),
        *mentions(plan.project, entry.dataset),
    )
    reasons = dict.fromkeys(referred_to, _GUARDED)
    for name, descriptions in (dependants(written) | dependants(entry.dataset)).items():
        first_dependant = next(iter(descriptions.values()))
        reasons[name] = f"{first_dependant} is on it"
    return reasons


def _chooses_by_name(version: Entry, name: str) -> bool:
    choice = version.column_choice()
    return name in (choice.include or ()) or name in choice.exclude


def _is_guarded(node: Node) -> bool:
    return has_tests(node) or not is_blank(value_at(node, "constraints"))
