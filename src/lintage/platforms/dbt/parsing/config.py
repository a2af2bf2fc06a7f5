"""dbt's hierarchy of config: dbt_project.yml from the top down, then YAML, then `config()`."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from lintage.files.yaml import outline, strip_like_dbt
from lintage.files.yaml_values import line_of
from lintage.platforms.dbt.folder import PROJECT_FILE
from lintage.platforms.dbt.parsing import shapes
from lintage.platforms.dbt.parsing.defaults import HOOK_ALIASES
from lintage.platforms.dbt.parsing.engine import Engine, Fault
from lintage.platforms.dbt.parsing.records import Problem, listed, plain
from lintage.platforms.dbt.parsing.scopes import ProjectScope

HOOKS = ("pre-hook", "post-hook")

_SECTIONS = {
    **{kind: (f"{kind}s",) for kind in ("model", "seed", "snapshot", "source", "exposure")},
    **{kind: (f"{kind}s",) for kind in ("metric", "unit_test", "function")},
    **dict.fromkeys(("analysis", "operation"), ("models",)),
    "test": ("data_tests", "tests"),
    "semantic_model": ("semantic-models",),
    "saved_query": ("saved-queries",),
}
_ADDED = frozenset({"tags", "packages", *HOOKS})
_UPDATED = frozenset({"meta", "docs", "contract", "quoting", "column_types"})
# For these kinds, dbt replaces what it would otherwise add up or update.
_REPLACED = {"source": {"tags"}, "exposure": {"tags", "meta"}}
# Each adapter's other names for a database and a schema.
_ALIASES = {
    "bigquery": {
        "project": "database",
        "dataset": "schema",
        "target_project": "target_database",
        "target_dataset": "target_schema",
    },
    "databricks": {"catalog": "database", "target_catalog": "target_database"},
    "trino": {"catalog": "database"},
    "athena": {"catalog": "database"},
    "postgres": {"dbname": "database"},
    "redshift": {"dbname": "database"},
}


class Config(Struct):
    values: dict[str, Any]
    # As it is written, which is dbt's `unrendered_config`.
    written: dict[str, Any]
    problems: list[Problem] = []


class Configs:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._facts = engine.facts
        self.aliases = _ALIASES.get(engine.facts.engine, {})

    def of(self, kind: str, package: str, fqn: Sequence[str], *own: dict[str, Any]) -> Config:
        """A node's config. `own` is what its YAML and its template set, the weakest first."""
        project = self._project_config(kind, package, fqn)
        config = Config(dict(project.values), dict(project.written), list(project.problems))
        for settings in own:
            self._apply(kind, config, settings, settings)
        if package != self._facts.root:
            # For a package's node, the root project has the last word.
            for level in self._levels(kind, self._facts.root, fqn):
                self._apply(kind, config, level.values, level.written)
                config.problems += level.problems
        return config

    def _apply(
        self, kind: str, config: Config, values: dict[str, Any], written: dict[str, Any]
    ) -> None:
        aliases = self.aliases
        for key in _REPLACED.get(kind, ()):
            if key in values:
                config.values.pop(key, None)
        merge(config.values, {aliases.get(key, key): value for key, value in values.items()})
        config.written |= {aliases.get(key, key): value for key, value in written.items()}

    def _project_config(self, kind: str, package: str, fqn: Sequence[str]) -> Config:
        def merged() -> Config:
            config = Config({}, {})
            for level in self._levels(kind, package, fqn):
                self._apply(kind, config, level.values, level.written)
                config.problems += level.problems
            return config

        path, _ = self._mappings(kind, package, fqn)
        return self._facts.remembered(("config", kind, package, path), merged)

    def _mappings(
        self, kind: str, package: str, fqn: Sequence[str]
    ) -> tuple[tuple[str, ...], list[dict[Any, Any]]]:
        """The keys in dbt_project.yml that lead down the fqn, and the mapping under each."""
        settings = self._facts.packages.folders[package].settings
        section = next((name for name in _SECTIONS[kind] if name in settings), "")
        mappings = []
        path = (section, *fqn)
        for key in path:
            settings = settings.get(key)  # type: ignore[assignment]
            if not isinstance(settings, dict):
                break
            mappings.append(settings)
        return path[: len(mappings)], mappings

    def _levels(self, kind: str, package: str, fqn: Sequence[str]) -> list[Config]:
        path, mappings = self._mappings(kind, package, fqn)
        return [
            self._level(package, path[:depth], mapping)
            for depth, mapping in enumerate(mappings, start=1)
        ]

    def _level(self, package: str, path: tuple[str, ...], mapping: dict[Any, Any]) -> Config:
        def read() -> Config:
            level = Config({}, {})
            scope = ProjectScope(self._engine, package)
            for key, value in mapping.items():
                if isinstance(value, dict) and not str(key).startswith("+"):
                    continue  # It is a folder.
                name = str(key).removeprefix("+").strip()
                level.written[name] = plain(value)
                try:
                    level.values |= _rendered_setting(scope, name, level.written[name])
                except Fault as fault:
                    level.problems.append(fault.at(self._line(package, (*path, key)), package))
            return level

        return self._facts.remembered(("level", package, path), read)

    def _line(self, package: str, path: tuple[str, ...]) -> int:
        root = outline(PROJECT_FILE, strip_like_dbt(self._facts.use(f"settings {package}")))
        return line_of(root, path) if root else 1


def merge(config: dict[str, Any], settings: dict[str, Any]) -> None:
    """Lay settings over a config. Its values are replaced and never changed, as they are shared."""
    for key, value in settings.items():
        key = HOOK_ALIASES.get(key, key)
        earlier = config.get(key)
        if key in _ADDED:
            config[key] = [*listed(earlier), *listed(value)]
        elif key in _UPDATED and isinstance(earlier, dict) and isinstance(value, dict):
            config[key] = earlier | value
        elif key == "grants" and isinstance(value, dict):
            config[key] = _merged_grants(earlier or {}, value)
        else:
            config[key] = value


def checked(settings: dict[str, Any], scope_is_guessing: bool = False) -> dict[str, Any]:
    """The settings. It raises a `Fault` if one that Lintage reads has the wrong type."""
    try:
        msgspec.convert(settings, shapes.Config)
    except msgspec.ValidationError as error:
        problem, path = shapes.explain(error)
        raise Fault(f"the config '{path[0]}' {problem}", is_ours=scope_is_guessing) from None
    return settings


def hook_records(hooks: list[Any]) -> list[dict[str, Any]]:
    return [{"transaction": True, "index": None, **_hook_fields(hook)} for hook in hooks]


def _hook_fields(hook: Any) -> dict[str, Any]:
    # Macros such as `before_begin` give a hook as JSON.
    if isinstance(hook, str) and hook.lstrip().startswith('{"'):
        try:
            hook = json.loads(hook)
        except ValueError:
            return {"sql": hook}
    return hook if isinstance(hook, dict) else {"sql": hook}


def joined_grants(earlier: dict[str, Any], grants: dict[str, Any]) -> dict[str, Any]:
    """The grants of two calls to `config()`. The pluses stay, to be laid over the project's."""
    joined = {name: listed(grantees) for name, grantees in earlier.items()}
    for name, grantees in grants.items():
        kept = joined.get(name, []) if name.startswith("+") else []
        joined[name] = kept + listed(grantees)
    return joined


def _merged_grants(earlier: dict[str, Any], grants: dict[str, Any]) -> dict[str, Any]:
    """A privilege's grantees are replaced, unless its name starts with a plus."""
    merged = dict(earlier)
    for name, grantees in grants.items():
        kept = merged.get(name.lstrip("+"), []) if name.startswith("+") else []
        merged[name.lstrip("+")] = kept + listed(grantees)
    return merged


def _rendered_setting(scope: ProjectScope, name: str, value: Any) -> dict[str, Any]:
    def rendered(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rendered(item) for key, item in value.items()}
        if isinstance(value, list):
            return [rendered(item) for item in value]
        return scope.value(value) if isinstance(value, str) else value

    is_hook = HOOK_ALIASES.get(name, name) in HOOKS
    return checked({name: value if is_hook else rendered(value)}, scope.is_guessing)
