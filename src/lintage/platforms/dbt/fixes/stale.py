"""Removing the YAML of columns and models that certainly no longer exist."""

import posixpath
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

_NOT_ASKED = "that needs --remove-stale"
_GUARDED = "a test or a constraint is on it"


def remove_columns(plan: Plan, entry: Entry, asked: bool) -> None:
    if isinstance(entry.dataset, Source):
        return
    columns = entry.columns()
    if not (stale := _absent(plan, entry.dataset, list(columns))):
        return
    own, shared = listed_columns(entry.own), listed_columns(entry.node)
    counts = Counter(
        (node, normalize_name(name))
        for node in {entry.own, entry.node}
        for name, _ in named_items(value_at(node, "columns"))
    )
    needs, lacks = cache(partial(_needs, plan)), cache(lambda it: set(_absent(plan, it, stale)))
    for name in stale:
        column = columns[name]
        label = text_of(value_at(column, "name")) or name
        with plan.trying("stale column", entry.document, entry.dataset.display_name, label):
            if _is_guarded(column):
                raise Unsafe(_GUARDED)
            is_own = own.get(name) is column
            for version in plan.sharing(entry, name, column):
                if name not in lacks(version.dataset):
                    raise Unsafe("another version may have it")
                if version.has_contract:
                    raise Unsafe("its contract is on it")
                if reason := needs(version).get(name):
                    raise Unsafe(reason)
            if not is_own and any(name in _chosen(it) for it in plan.versions(entry)):
                raise Unsafe("a version includes or excludes it by name")
            if is_own and entry.version and name in shared:
                raise Unsafe("it takes the place of the model's column of that name")
            holder = entry.own if is_own else entry.node
            if counts[holder, name] > 1:
                raise Unsafe("it is listed twice")
            if not asked:
                raise Unsafe(_NOT_ASKED)
            entry.document.remove(holder, "columns", column)


def remove_entries(plan: Plan, asked: bool) -> None:
    """A disabled model, a package's, and one that dbt has yet to parse all still exist."""
    names = {it.name for it in plan.project.subjects.values() if isinstance(it, Dataset)}
    names |= {f"{it}..".split(".")[2] for it in plan.habits.disabled}
    files = map(posixpath.splitext, map(posixpath.basename, plan.files.modified))
    names |= {stem for stem, suffix in files if suffix in (".sql", ".py", ".csv")}
    known = set(map(str.lower, names))
    for document in plan.files.documents.values():
        for section in ("models", "seeds"):
            for name, node in list(named_items(value_at(document.root, section))):
                if name.lower() in known or is_templated(name) or value_at(node, "versions"):
                    continue
                with plan.trying("stale entry", document, name):
                    if any(map(_is_guarded, [node, *items_of(value_at(node, "columns"))])):
                        raise Unsafe(_GUARDED)
                    if value_at(node, "config", "enabled"):
                        raise Unsafe("it may only be disabled")
                    if not asked:
                        raise Unsafe(_NOT_ASKED)
                    document.remove(document.root, section, node)


def _absent(plan: Plan, dataset: Dataset, names: list[str]) -> list[str]:
    lineage = plan.lineage(dataset)
    if not (lineage and lineage.is_complete):
        return []
    produced = {normalize_name(it.name) for it in lineage.columns}
    doubted = plan.project.derived(_uncatalogued) if lineage.stars else set()
    return [
        name
        for name in names
        if not (produced & {name, name.partition(".")[0]} or name in doubted or is_templated(name))
    ]


def _uncatalogued(project: Project) -> set[str]:
    """Where a source declares a column that the catalog lacks, a `*` may yet bring it."""
    names: set[str] = set()
    for source in project.subjects.values():
        if isinstance(source, Source) and (built := source.catalog_columns):
            names |= {normalize_name(it.name) for it in source.columns} - {
                normalize_name(it.name) for it in built
            }
    return names


def _needs(plan: Plan, entry: Entry) -> dict[str, str]:
    """By column, why it has to stay."""
    dataset, written = entry.dataset, entry.as_written()
    constraints = [*written.constraints, *(it for c in written.columns for it in c.constraints)]
    texts = [text for it in constraints for text in (it.expression or "", *(it.columns or ()))]
    named = (
        *map(normalize_name, texts),
        *names_in(" ".join(texts)),
        *mentions(plan.project, dataset),
    )
    return dict.fromkeys(named, _GUARDED) | {
        name: f"{next(iter(needs.values()))} is on it"
        for name, needs in (dependants(written) | dependants(dataset)).items()
    }


def _chosen(entry: Entry) -> set[str]:
    include, exclude = entry.choice()
    return (include or set()) | exclude


def _is_guarded(node: Node) -> bool:
    return has_tests(node) or not is_blank(value_at(node, "constraints"))
