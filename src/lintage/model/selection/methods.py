"""Selector methods. Each turns a term's value into a test of one subject."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any
from urllib.parse import unquote

from lintage.errors import LintageError, describe_unknown
from lintage.model import Dataset, Macro, Model, Project, Resource, Source, Subject, Test
from lintage.model.selection.terms import Term
from lintage.model.teams import teams_of

Matcher = Callable[[Subject], bool]


def match(project: Project, term: Term) -> list[Subject]:
    """The subjects that the term names, before any `+` or `@`."""
    if term.value.isascii():
        return _match(project, term)
    from unicodedata import normalize

    # A keyboard and a file system may spell an accent differently.
    values = dict.fromkeys([term.value, normalize("NFC", term.value), normalize("NFD", term.value)])
    found = (it for value in values for it in _match(project, Term(term.method, value)))
    return list(dict.fromkeys(found))


def _match(project: Project, term: Term) -> list[Subject]:
    method, *keys = term.method.split(".")
    if method == "config":
        matches = _config(keys, term.value)
    elif method == "state":
        matches = _state(project, term.value)
    elif term.method == "team":
        matches = _team(project, term.value)
    elif term.method not in _METHODS:
        known = [*_METHODS, "config", "state", "team"]
        raise LintageError(describe_unknown("selector method", term.method, known))
    elif (method, term.value) == ("package", "this"):
        matches = _package(project.name)
    else:
        matches = _METHODS[method](term.value)
    found = list(filter(matches, project.subjects.values()))
    # dbt lists no macros, nor sources by bare name, so these count only where it finds nothing.
    listed = [subject for subject in found if not isinstance(subject, Macro)]
    if not found and method == "fqn":
        return [
            subject
            for subject in project.subjects.values()
            if isinstance(subject, Source | Macro) and fnmatchcase(subject.display_name, term.value)
        ]
    return listed or found


def _fqn(value: str) -> Matcher:
    wanted = value.split(".")
    first_glob = next((at for at, part in enumerate(wanted) if set(part) & set("*?[]")), None)

    def names(fqn: list[str], versioned: bool) -> bool:
        leaf = fqn[-2] if versioned and len(fqn) > 1 else fqn[-1]
        if leaf == value or (versioned and "_".join(fqn[-2:]) == "_".join(wanted[-2:])):
            return True
        parts = ".".join(fqn).split(".")
        if first_glob is None or len(parts) < len(wanted):
            return parts[: len(wanted)] == wanted
        if parts[:first_glob] != wanted[:first_glob]:
            return False
        if fnmatchcase(".".join(parts[first_glob:]), ".".join(wanted[first_glob:])):
            return True
        return len(wanted) == 1 and fnmatchcase(leaf, value)

    def matches(subject: Subject) -> bool:
        if isinstance(subject, Source):
            return False
        versioned = isinstance(subject, Model) and subject.version is not None
        return any(names(fqn, versioned) for fqn in (subject.fqn, subject.fqn[1:]) if fqn)

    return matches


def _path(value: str) -> Matcher:
    wanted = posixpath.normpath(value.replace("\\", "/")).split("/")

    def reach(path: str | None) -> set[int]:
        """How many leading parts of the path the pattern can stand for."""
        parts = (path or "").split("/")
        ends = {0}
        for pattern in wanted:
            if pattern == "**":
                ends = set(range(min(ends), len(parts))) if ends else ends
            elif pattern != ".":
                ends = {
                    at + 1 for at in ends if at < len(parts) and fnmatchcase(parts[at], pattern)
                }
        return ends

    def matches(subject: Subject) -> bool:
        if subject.original_file_path and reach(subject.original_file_path):
            return True
        yaml = subject.yaml_path
        return yaml is not None and yaml.count("/") + 1 in reach(yaml)

    return matches


def _file(value: str) -> Matcher:
    def matches(subject: Subject) -> bool:
        name = posixpath.basename(subject.original_file_path)
        return fnmatchcase(name, value) or fnmatchcase(posixpath.splitext(name)[0], value)

    return matches


def _source(value: str) -> Matcher:
    parts = value.split(".")
    if len(parts) > 3:
        raise LintageError(f"'source:{value}' should be [PACKAGE.]SOURCE.TABLE, or SOURCE.")
    patterns = ["*", value, "*"] if len(parts) == 1 else ["*", *parts][-3:]
    return lambda subject: (
        isinstance(subject, Source)
        and all(
            map(fnmatchcase, (subject.package_name, subject.source_name, subject.name), patterns)
        )
    )


def _by_name(resource_type: str, value: str) -> Matcher:
    package, _, name = value.rpartition(".")
    return lambda subject: (
        subject.resource_type == resource_type
        and fnmatchcase(subject.package_name, package or "*")
        and fnmatchcase(subject.name, name)
    )


def _package(value: str) -> Matcher:
    return lambda subject: fnmatchcase(subject.package_name, value)


def _layer(value: str) -> Matcher:
    return lambda it: (
        isinstance(it, Dataset) and bool(it.layer and fnmatchcase(it.layer.name, value))
    )


def _placed_in(part: str, value: str) -> Matcher:
    return lambda it: (
        isinstance(it, Dataset) and fnmatchcase((it[part] or "").lower(), value.lower())
    )


def _state(project: Project, value: str) -> Matcher:
    if project.states is None:
        raise LintageError(f"'state:{value}' needs --state, with an earlier manifest.")
    if value not in project.states:
        raise LintageError(describe_unknown("state", value, project.states))
    ids = project.states[value]
    return lambda subject: subject.unique_id in ids


def _team(project: Project, value: str) -> Matcher:
    """A selector holds no spaces, so `_` stands for one too."""
    wanted = value.lower().replace(" ", "_")
    return lambda it: (
        isinstance(it, Resource)
        and any(
            fnmatchcase(team.lower().replace(" ", "_"), wanted) for team in teams_of(project, it)
        )
    )


def _version(value: str) -> Matcher:
    states = ("latest", "prerelease", "old", "none")
    if value not in states:
        raise LintageError(describe_unknown("version selector", value, states))
    return lambda subject: isinstance(subject, Model) and _version_state(subject) == value


def _version_state(model: Model) -> str:
    version, latest = model.version, model.latest_version
    if version is None:
        return "none"
    if latest is None or version == latest:
        return "latest"
    try:
        older = float(version) < float(latest)
    except ValueError:
        older = version < latest
    return "old" if older else "prerelease"


def _config(keys: list[str], value: str) -> Matcher:
    if not keys:
        raise LintageError(f"'config:{value}' needs a key, as in config.materialized:{value}.")

    def equals(found: Any) -> bool:
        if isinstance(found, bool) or keys == ["severity"]:
            return str(found).lower() == value.lower()
        return isinstance(found, str | int | float) and str(found) == value

    def matches(subject: Subject) -> bool:
        if subject.resource_type not in _CONFIGURED:
            return False
        found: Any = subject.config
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return any(map(equals, found)) if isinstance(found, list) else equals(found)

    return matches


def _test_type(value: str) -> Matcher:
    def kinds(subject: Subject) -> tuple[str, ...]:
        if isinstance(subject, Test):
            return ("data", "singular" if subject.type == "singular" else "generic")
        return ("unit",) if subject.resource_type == "unit_test" else ()

    wanted = "generic" if value == "schema" else value  # Its name before dbt 1.0.
    return lambda subject: wanted in kinds(subject)


_CONFIGURED = {"model", "seed", "snapshot", "source", "test"}
_METHODS: dict[str, Callable[[str], Matcher]] = {
    "fqn": _fqn,
    "path": _path,
    "file": _file,
    "source": _source,
    "package": _package,
    "version": _version,
    "test_type": _test_type,
    "tag": lambda value: lambda subject: any(fnmatchcase(tag, value) for tag in subject.tags),
    "group": lambda value: lambda it: it.group is not None and fnmatchcase(it.group, value),
    "access": lambda value: lambda it: isinstance(it, Model) and it.access == value,
    "id": lambda value: lambda subject: subject.unique_id == unquote(value),
    "layer": _layer,
    **{part: partial(_placed_in, part) for part in ("database", "schema")},
    "resource_type": lambda value: lambda subject: subject.resource_type == value,
    "test_name": lambda value: lambda it: isinstance(it, Test) and fnmatchcase(it.type, value),
    **{
        kind: partial(_by_name, kind)
        for kind in ("exposure", "metric", "semantic_model", "unit_test", "saved_query")
    },
}
