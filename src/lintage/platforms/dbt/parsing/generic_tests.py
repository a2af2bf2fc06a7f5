"""The generic tests that YAML puts on a dataset, under the ids that dbt gives them."""

import re
from functools import cached_property
from hashlib import md5
from typing import Any

from msgspec import Struct

from lintage.platforms.dbt.jinja.relations import quote
from lintage.platforms.dbt.jinja.sandbox import paid_call
from lintage.platforms.dbt.jinja.tags import has_tags
from lintage.platforms.dbt.parsing.columns import Column, tags_of
from lintage.platforms.dbt.parsing.config import checked, merge
from lintage.platforms.dbt.parsing.document import Document, Path
from lintage.platforms.dbt.parsing.engine import Fault
from lintage.platforms.dbt.parsing.node_scope import NodeScope
from lintage.platforms.dbt.parsing.records import Entry, Ref, listed, members, plain

_TEST_NAME = re.compile(r"(?:(?P<namespace>[a-zA-Z_]\w*)\.)?(?P<name>[a-zA-Z_]\w*)", re.ASCII)
_NOT_IN_NAMES = re.compile(r"\W+", re.ASCII)
# An argument that dbt takes for an expression, though it has no braces.
_BARE_CALL = re.compile(r"\s*(?:env_var|ref|var|source|doc)\s*\(.+\)\s*$")
# Settings that may stand among the arguments.
_SETTINGS = (
    *("severity", "tags", "enabled", "where", "limit", "warn_if", "error_if", "fail_calc"),
    *("store_failures", "store_failures_as", "meta", "database", "schema", "alias"),
)
# dbt runs these of its own tests while it parses, and so a project's `default__test_` versions too.
_DISPATCHED = ("accepted_values", "relationships")
_LONGEST_ALIAS = 63
_KEPT_IN_ALIAS = 30
_HASH_DIGITS = 10


class Tested(Struct):
    """A dataset that has tests."""

    ref: Ref
    # For a source, its own tags and its table's.
    tags: list[str]
    quotes_columns: bool

    @property
    def expression(self) -> str:
        ref = self.ref
        if ref.kind == "source":
            return f"source('{ref.within}', '{ref.name}')"
        return (
            f"ref('{ref.name}', version='{ref.version}')" if ref.version else f"ref('{ref.name}')"
        )

    @property
    def name(self) -> str:
        ref = self.ref
        if ref.kind == "source":
            return f"{ref.within}_{ref.name}"
        return f"{ref.name}_v{ref.version}" if ref.version else ref.name


def read_tests(
    document: Document, tested: Tested, columns: list[Column], holder: dict[str, Any], path: Path
) -> None:
    """Add the tests of the columns, and those that `holder` lists for the whole dataset."""
    for column_path, column in columns:
        for test_path, test in _tests_in(column, column_path):
            _add(document, tested, test, test_path, column)
    for test_path, test in _tests_in(holder, path):
        _add(document, tested, test, test_path, None)


def _tests_in(holder: dict[str, Any], path: Path) -> list[tuple[Path, Any]]:
    key = "tests" if holder.get("tests") else "data_tests"
    return [((*path, key, position), test) for position, test in enumerate(holder.get(key) or ())]


def _add(
    document: Document, tested: Tested, test: Any, path: Path, column: dict[str, Any] | None
) -> None:
    try:
        document.parsed.entries.append(_GenericTest(document, tested, test, path, column).entry())
    except Fault as fault:
        document.report(path, fault)


class _GenericTest:
    def __init__(
        self,
        document: Document,
        tested: Tested,
        test: Any,
        path: Path,
        column: dict[str, Any] | None,
    ) -> None:
        self._document = document
        self._tested = tested
        self._path = path
        self._tags = tested.tags + tags_of(column) if column else tested.tags
        stated_name, arguments = _name_and_arguments(test)
        name = _TEST_NAME.match(stated_name)
        if not name:
            raise Fault(f"'{stated_name}' is not the name of a test")
        self._type, self._namespace = name["name"], name["namespace"]

        self._column = None
        if column:
            self._column = column["name"]
            if column.get("quote") or (column.get("quote") is None and tested.quotes_columns):
                self._column = quote(document.facts.engine, self._column)
            arguments["column_name"] = self._column
        if document.facts.flag("require_generic_test_arguments_property", default=True):
            nested = arguments.pop("arguments", None)
            arguments |= nested if isinstance(nested, dict) else {}
        arguments["model"] = f"{{{{ get_where_subquery({tested.expression}) }}}}"
        self._settings = self._take_settings(arguments)
        self._description = arguments.pop("description", "")
        self._given_name = arguments.pop("name", None)
        self._arguments = arguments

    def entry(self) -> Entry:
        document, name = self._document, self._name
        # Unlike other fqns, this one drops the first folder, whatever the resource folder is.
        fqn = [document.package, *document.file.path.split("/")[1:-1], name]
        if len(name) > _LONGEST_ALIAS and self._given_name is None:
            alias = f"{self._stem[:_KEPT_IN_ALIAS]}_{_md5(name)}"
            self._settings.setdefault("alias", alias)

        scope = self._run_macro(fqn)
        own: dict[str, Any] = {}
        for settings in (*(scope.configs if scope else ()), self._settings):
            merge(own, checked(settings))
        config = document.configs.of("test", document.package, fqn, own)
        document.parsed.problems += config.problems
        tags = sorted({*self._tags, *listed(self._settings.get("tags"))})
        metadata = {"name": self._type, "kwargs": self._arguments, "namespace": self._namespace}
        fields = {
            "resource_type": "test",
            "name": name,
            "package_name": document.package,
            "original_file_path": document.file.path,
            "fqn": fqn,
            "config": config.values,
            "unrendered_config": config.written,
            "tags": list(dict.fromkeys([*tags, *config.values.get("tags", ())])),
            "column_name": self._column,
            "test_metadata": metadata,
        }
        if self._description:
            described = {"description": str(self._description)}
            fields["description"] = document.description(described, self._path)
        digest = _md5(name + repr(_hashable(metadata)))[-_HASH_DIGITS:]
        return Entry(
            f"test.{document.package}.{name}.{digest}",
            name,
            document.line(self._path),
            config.values.get("enabled") is not False,
            members(fields),
            tuple(scope.refs) if scope else (self._tested.ref,),
            tuple(scope.called) if scope else (),
            tested=self._tested.ref,
        )

    def _take_settings(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Remove the test's config from among its arguments, and render it."""
        settings = {key: arguments.pop(key) for key in _SETTINGS if key in arguments}
        nested = arguments.pop("config", None) or {}
        if not isinstance(nested, dict):
            raise Fault("a test's 'config' must be a mapping")
        scope = self._document.scope
        scope.is_guessing = False
        rendered = {
            str(key): scope.value(value) if isinstance(value, str) else plain(value)
            for key, value in (settings | nested).items()
            if value is not None
        }
        return checked(rendered, scope.is_guessing) if rendered else {}

    @property
    def _stem(self) -> str:
        source = "source" if self._tested.ref.kind == "source" else None
        return "_".join(filter(None, (self._namespace, source, self._type, self._tested.name)))

    @cached_property
    def _name(self) -> str:
        if self._given_name is not None:
            return str(self._given_name)
        parts: list[Any] = []
        for key in sorted(self._arguments.keys() - {"model"}, key=str):
            value = self._arguments[key]
            if isinstance(value, dict | list):
                parts += value.values() if isinstance(value, dict) else value
            else:
                parts.append(value)
        return f"{self._stem}_" + "__".join(_NOT_IN_NAMES.sub("_", str(part)) for part in parts)

    def _run_macro(self, fqn: list[str]) -> NodeScope | None:
        """Render the arguments and call the test's macro, for their refs and config."""
        document, engine = self._document, self._document.engine
        macro = f"test_{self._type}"
        packages = [self._namespace] if self._namespace else [document.package, document.facts.root]
        macro_id = engine.index.find(macro, *packages)
        # While it parses, dbt looks for the macro without its namespace, and runs no other.
        nearest_id = engine.index.find(macro, document.package, document.facts.root)
        is_defined = macro_id is not None and nearest_id in (None, macro_id)
        if not is_defined and self._type in _DISPATCHED and self._namespace in (None, "dbt"):
            chosen = engine.index.dispatch(macro, "dbt", document.package)
            is_defined = not chosen.startswith("macro.dbt.")
        if not is_defined and self._arguments.keys() <= {"model", "column_name"}:
            return None

        def describe() -> dict[str, Any]:
            return document.identity("test", self._name, fqn) | {"config": {}, "tags": self._tags}

        scope = NodeScope(engine, document.package, self._name, describe, overridable=False)
        with document.reporting(self._path), engine.attempt():
            arguments = {
                key: value if key == "column_name" else self._rendered(value, scope)
                for key, value in self._arguments.items()
                if key != "model"
            }
            scope.refs[self._tested.ref] = None
            if is_defined:
                holder = scope[self._namespace] if self._namespace else scope
                paid_call(holder[macro], model=scope["this"], **arguments)
        scope.refs[self._tested.ref] = None
        return scope

    def _rendered(self, value: Any, scope: NodeScope) -> Any:
        if isinstance(value, dict):
            return {key: self._rendered(item, scope) for key, item in value.items()}
        if isinstance(value, list):
            return [self._rendered(item, scope) for item in value]
        if isinstance(value, str) and _BARE_CALL.match(value):
            value = f"{{{{ {value} }}}}"
        if isinstance(value, str) and has_tags(value):
            return scope.native(value, self._document.engine.arguments)
        return value


def _name_and_arguments(test: Any) -> tuple[str, dict[Any, Any]]:
    if isinstance(test, str):
        return test, {}
    if "test_name" in test:
        arguments = dict(test)
        return str(arguments.pop("test_name")), arguments
    if len(test) != 1:
        raise Fault("a test must have one name. Indent its arguments further")
    [(name, arguments)] = test.items()
    if not isinstance(arguments, dict):
        raise Fault(f"the arguments of the test '{name}' must be a mapping")
    return str(name), dict(arguments)


def _hashable(value: Any) -> Any:
    """The value with its keys sorted and its leaves as text, which is what dbt hashes."""
    if isinstance(value, dict):
        keys = sorted(value) if all(type(key) is int for key in value) else sorted(value, key=str)
        return {key: _hashable(value[key]) for key in keys}
    return [_hashable(item) for item in value] if isinstance(value, list) else str(value)


def _md5(text: str) -> str:
    return md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()
