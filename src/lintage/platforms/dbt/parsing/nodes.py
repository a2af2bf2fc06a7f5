"""Reading one node: running its template, and settling its config and its names."""

from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from traceback import walk_tb
from typing import Any

import msgspec
from jinja2 import TemplateSyntaxError

from lintage.platforms.dbt.jinja.expressions import simple_expression
from lintage.platforms.dbt.jinja.tags import TAG, has_tags
from lintage.platforms.dbt.parsing.config import (
    HOOKS,
    Config,
    Configs,
    checked,
    hook_records,
    joined_grants,
    merge,
)
from lintage.platforms.dbt.parsing.defaults import complete_config, default_config
from lintage.platforms.dbt.parsing.engine import Engine, Fault
from lintage.platforms.dbt.parsing.naming import Naming
from lintage.platforms.dbt.parsing.node_scope import NodeScope
from lintage.platforms.dbt.parsing.python_models import dbt_calls
from lintage.platforms.dbt.parsing.queries import Query
from lintage.platforms.dbt.parsing.records import (
    Entry,
    Parsed,
    PatchSettings,
    Problem,
    Ref,
    members,
    ref_fields,
)

_RELATIONS = ("model", "seed", "snapshot")
# Finding that a tag is not closed takes a search of all the code after it.
_MAX_UNCLOSED = 10


def read_node(query: Query, engine: Engine, configs: Configs, naming: Naming) -> Parsed:
    return _NodeReader(query, engine, configs, naming).read()


class _NodeReader:
    def __init__(self, query: Query, engine: Engine, configs: Configs, naming: Naming) -> None:
        self._query = query
        self._engine = engine
        self._configs = configs
        self._naming = naming
        self._package = query.file.package
        self._patch = PatchSettings(self._package, query.name)
        if query.patch:
            self._patch = msgspec.json.decode(query.patch.settings, type=PatchSettings)
        self._scope = self._new_scope()
        self._problems: list[Problem] = []
        self._doubt: str | None = None

    def read(self) -> Parsed:
        query = self._query
        if query.is_python:
            self._read_python()
        else:
            self._run_template()
        config = self._config()
        self._run_hooks(config.values)
        scope = self._scope
        fields = self._fields(config)
        if query.kind in (*_RELATIONS, "function"):
            fields |= self._names(fields, config.values)
        entry = Entry(
            self._unique_id,
            self._patch.name,
            query.line,
            config.values.get("enabled") is not False,
            members(fields | ref_fields(list(scope.refs))),
            tuple(scope.refs),
            tuple(scope.called),
            self._answers_to(),
            doubt=self._doubt,
        )
        return Parsed([entry], problems=self._problems + config.problems)

    @cached_property
    def _unique_id(self) -> str:
        patch = self._patch
        suffix = "" if patch.version is None else f".v{patch.version}"
        return f"{self._query.kind}.{self._package}.{patch.name}{suffix}"

    @cached_property
    def _fqn(self) -> list[str]:
        fqn, patch = self._query.fqn, self._patch
        return fqn if patch.version is None else [*fqn[:-1], patch.name, f"v{patch.version}"]

    def _answers_to(self) -> tuple[Ref, ...]:
        patch = self._patch
        if self._query.kind == "function":
            return (Ref("function", patch.name),)
        if self._query.kind not in _RELATIONS:
            return ()
        names = [Ref("ref", patch.name)] if patch.is_latest else []
        if patch.version is not None:
            names.append(Ref("ref", patch.name, None, str(patch.version)))
        return tuple(names)

    # Running its code

    def _new_scope(self) -> NodeScope:
        return NodeScope(self._engine, self._package, self._query.name, self._as_first_seen)

    def _run_template(self) -> None:
        code = self._query.code
        try:
            self._run(code)
        except Fault as fault:
            self._problems.append(fault.at(self._query.line + self._lines_before_fault(fault)))
            self._doubt = str(fault)
            # Its literal refs and config still hold, and spare it from findings that are not true.
            self._scope = self._new_scope()
            self._salvage(code)

    def _run(self, code: str) -> None:
        if has_tags(code):
            with self._engine.attempt() as run:
                self._scope.run(code)
                self._doubt = self._doubt or run.doubt

    def _salvage(self, code: str) -> None:
        unclosed = 0
        for tag in TAG.finditer(code):
            if tag.lastgroup == "unclosed":
                unclosed += 1
                if unclosed > _MAX_UNCLOSED:
                    return
            elif tag.lastgroup == "expression" and _is_literal_call(tag["expression"]):
                with suppress(Fault):
                    self._run(tag[0])

    def _lines_before_fault(self, fault: Fault) -> int:
        """Found by running the whole template again, as `run` keeps no lines."""
        if fault.ran_away:
            return 0
        template = None
        try:
            with self._engine.attempt():
                template = self._engine.code.template(self._query.code)
                self._new_scope().run_whole(template)
        except Fault as again:
            error = again.__cause__
            if template is None:
                return error.lineno - 1 if isinstance(error, TemplateSyntaxError) else 0
            for frame, line in walk_tb(error.__traceback__ if error else None):
                if frame.f_globals.get("__jinja_template__") == template:
                    return template.get_corresponding_lineno(line) - 1
        return 0

    def _read_python(self) -> None:
        line = self._query.line
        try:
            for call in dbt_calls(self._query.code):
                with self._engine.attempt():
                    self._scope.builtin(call.function)(*call.arguments, **call.named)
        except SyntaxError as error:
            # The warehouse's Python may be newer than ours, and allow more inside an f-string.
            is_ours = "f-string" in error.msg
            message = f"its Python is not valid: {error.msg}"
            self._problems.append(Problem(line + (error.lineno or 1) - 1, message, is_ours))
        except (ValueError, RecursionError, MemoryError):
            self._problems.append(Problem(line, "its Python cannot be parsed", is_ours=True))
        except Fault as fault:
            self._problems.append(fault.at(line))

    def _run_hooks(self, config: dict[str, Any]) -> None:
        for key in HOOKS:
            if key not in config:
                continue
            config[key] = hook_records(config[key])
            for hook in config[key]:
                try:
                    self._run(str(hook.get("sql")))
                except Fault as fault:
                    self._problems.append(self._hook_problem(key, str(hook.get("sql")), fault))

    def _hook_problem(self, key: str, sql: str, fault: Fault) -> Problem:
        """A hook in dbt_project.yml is at fault once, there, and not in each node that has it."""
        message = f"{key}: {fault}"
        if sql not in self._query.code:
            for package in (self._package, self._engine.facts.root):
                folder = self._engine.facts.packages.folders[package]
                if line := folder.line_holding(sql):
                    return Problem(line, message, fault.is_ours, package)
        return Problem(self._line_of(sql), message, fault.is_ours)

    # Its config and names

    @cached_property
    def _called_config(self) -> dict[str, Any]:
        """What its calls to `config()` set."""
        called: dict[str, Any] = {}
        for settings in self._scope.configs:
            for key, value in settings.items():
                try:
                    checked({key: value}, self._doubt is not None)
                except Fault as fault:
                    self._problems.append(fault.at(self._line_of(key)))
                    continue
                if settings is self._scope.configs[0]:
                    called[key] = value
                elif key == "grants" and isinstance(value, dict):
                    called[key] = joined_grants(called.get(key) or {}, value)
                else:
                    merge(called, {key: value})
        return called

    def _config(self) -> Config:
        query, patch = self._query, self._patch
        from_yaml = patch.config
        if query.is_python and query.kind == "model":
            from_yaml = {"materialized": "table"} | from_yaml
        # dbt settles the config again in the package of the YAML, where that has any.
        package = patch.package if patch.config else self._package
        return self._configs.of(query.kind, package, self._fqn, from_yaml, self._called_config)

    def _line_of(self, text: str) -> int:
        code = self._query.code
        return self._query.line + code.count("\n", 0, max(code.find(text), 0))

    def _identity(self) -> dict[str, Any]:
        query = self._query
        return {
            "resource_type": query.kind,
            "name": self._patch.name,
            "package_name": self._package,
            "path": query.file.relative,
            "original_file_path": query.file.path,
            "fqn": self._fqn,
            "language": "python" if query.is_python else "sql",
        }

    def _fields(self, config: Config) -> dict[str, Any]:
        values = config.values
        if None in values.values():
            values = self._with_nulls_filled(values)
        tags = values.get("tags", [])
        if "tags" in self._patch.config:
            # dbt lists the YAML's tags last, though it is weaker than the template.
            query = self._query
            before_yaml = self._configs.of(
                query.kind, self._package, query.fqn, self._called_config
            )
            tags = before_yaml.values.get("tags", []) + tags
        fields = self._identity() | {
            "config": values,
            "unrendered_config": config.written,
            "tags": list(dict.fromkeys(tags)),
            "meta": values.get("meta") or {},
        }
        if self._query.kind == "model":
            fields["access"] = values.get("access") or "protected"
        return fields

    def _with_nulls_filled(self, values: dict[str, Any]) -> dict[str, Any]:
        """A null in YAML or `config()` does not clear one of dbt's own settings, but for naming."""
        query, filled = self._query, dict(values)
        for own in (self._called_config, {}):
            earlier = self._configs.of(query.kind, self._package, query.fqn, own).values
            for key in default_config(query.kind).keys() & earlier.keys():
                if filled[key] is None:
                    filled[key] = earlier[key]
        return filled

    def _names(self, fields: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
        try:
            names = self._naming.names(
                self._package, config, lambda name: self._field(fields, name)
            )
        except Fault as fault:
            message = f"its name cannot be made: {fault}"
            self._problems.append(Problem(self._query.line, message, fault.is_ours))
            names = {name: self._field(fields, name) for name in ("database", "schema", "alias")}
        if self._query.kind == "snapshot":
            for part in ("database", "schema"):
                names[part] = config.get(f"target_{part}") or names[part]
        if config.get("materialized") != "ephemeral":
            path = [names["database"], names["schema"], names["alias"]]
            names["relation_name"] = self._naming.relation_name(path)
        return names

    def _field(self, fields: dict[str, Any], name: str) -> Any:
        """A field of the node as a macro sees it. It is a copy, since a macro may change it."""
        match name:
            case "name" | "alias":
                return self._patch.name
            case "version":
                return self._patch.version
            case "unique_id":
                return self._unique_id
            case "database" | "schema":
                return self._engine.facts.use("target")[name]
            case "group":
                return fields["config"].get("group")
            case "raw_code":
                return self._query.code
            case "config":
                return complete_config(self._query.kind, deepcopy(fields["config"]))
        return deepcopy(fields[name])

    def _as_first_seen(self) -> dict[str, Any]:
        """The node as its own template sees it: with only the project's config, and no YAML."""
        query = self._query
        config = self._configs.of(query.kind, self._package, query.fqn).values
        fields = self._identity() | {"config": config, "name": query.name}
        derived = ("unique_id", "alias", "database", "schema", "raw_code", "config", "fqn")
        return {
            **fields,
            **{name: self._field(fields, name) for name in derived},
            **{name: {} for name in ("meta", "columns", "unrendered_config")},
            **{name: [] for name in ("tags", "refs", "sources", "constraints")},
            "description": "",
            "depends_on": {"macros": [], "nodes": []},
        }


def _is_literal_call(code: str) -> bool:
    expression = simple_expression(code.strip("-"))
    return expression is not None and expression.names <= {"ref", "source", "config"}
