"""Connecting as dbt does, by its profiles.yml."""

import os
import re
from collections.abc import Iterator
from typing import Any

from lintage.errors import LintageError, describe_unknown, missing_extra
from lintage.files import short_path
from lintage.files.urls import is_url, scrub, secrets_in
from lintage.files.yaml import read_yaml
from lintage.platforms.connection import ENGINES, Connection

# Other names that each adapter accepts, mapped to its own or to a field of Connection.
_ALIASES = {
    "postgres": {"dbname": "database", "pass": "password"},
    "trino": {"catalog": "database"},
    "bigquery": {
        "project": "database",
        "dataset": "schema",
        "retries": "job_retries",
        "timeout_seconds": "job_execution_timeout_seconds",
    },
    "databricks": {"catalog": "database"},
}
_FIELDS = ("host", "user", "password", "database", "schema")
_SECRET_NAME = re.compile(r"(?i)pass|pwd|token|secret(?!s$)|key(?!file|\w*path)|authorization")
_SECRET_VARIABLE = "DBT_ENV_SECRET"


def from_profile(
    project_folder: str,
    profile: str | None,
    target: str | None = None,
    profiles_dir: str | None = None,
) -> Connection:
    """`profile` is dbt_project.yml's value, which may hold Jinja."""
    secrets = {value for name, value in os.environ.items() if name.startswith(_SECRET_VARIABLE)}
    secrets.discard("")
    path = _find(project_folder, profiles_dir)
    profiles = _read(path)
    try:
        output = _output(profiles, profile, target)
        return _connection(output, project_folder, secrets | set(_secrets(output)))
    except LintageError as error:
        raise LintageError(f"{path}: {scrub(str(error), secrets)}") from None


def _setting(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def _find(project_folder: str, profiles_dir: str | None) -> str:
    chosen = profiles_dir or _setting("PROFILES_DIR")
    folders = [chosen] if chosen else [project_folder, os.getcwd(), "~/.dbt"]
    folders = list(dict.fromkeys(os.path.abspath(os.path.expanduser(it)) for it in folders))
    for folder in folders:
        if os.path.isfile(path := os.path.join(folder, "profiles.yml")):
            return short_path(path)
    raise LintageError(
        f"no profiles.yml in {' or '.join(folders)}. "
        "Give its folder with --profiles-dir, or a URL with --warehouse."
    )


def _read(path: str) -> Any:
    try:
        return read_yaml(path)
    except LintageError as error:
        # A password that starts with "!" is taken for a tag, which the parser's error quotes.
        advice = "it is not a known tag. Quote text that starts with '!'."
        message = re.sub(r"(?s)could not determine a constructor.*", advice, str(error))
        raise LintageError(message) from None


def _output(profiles: Any, profile: str | None, target: str | None) -> dict[str, Any]:
    name = _setting("PROFILE") or _render(profile, "the project's profile")
    if not name:
        raise LintageError("the project names no profile. Set one in dbt_project.yml.")
    profiles = _mapping(profiles, "the file")
    if (name := str(name)) not in profiles:
        raise LintageError(describe_unknown("profile", name, profiles.keys() - {"config"}))
    chosen = _mapping(profiles[name], f"profile '{name}'")
    outputs = _mapping(chosen.get("outputs"), f"'outputs' of profile '{name}'")
    target = target or _setting("TARGET") or str(_render(chosen.get("target", "default"), "target"))
    if target not in outputs:
        raise LintageError(f"profile '{name}': {describe_unknown('target', target, outputs)}")
    output = _mapping(outputs[target], f"target '{target}'")
    return {key: _render(value, f"{name}.{target}.{key}") for key, value in output.items()}


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LintageError(f"{what} must be a mapping.")
    return {str(key): each for key, each in value.items()}


def _connection(output: dict[str, Any], project_folder: str, secrets: set[str]) -> Connection:
    engine = str(output.pop("type", ""))
    if engine not in ENGINES:
        problem = (
            describe_unknown("warehouse type", engine, ENGINES) if engine else "no 'type' is given."
        )
        raise LintageError(problem)
    aliases = _ALIASES.get(engine, {})
    options = {aliases.get(key, key): it for key, it in output.items() if it not in (None, "")}
    fields = {name: str(options.pop(name)) for name in _FIELDS if name in options}
    try:
        port = int(options.pop("port")) if "port" in options else None
    except (TypeError, ValueError):
        raise LintageError("'port' must be a whole number.") from None
    if engine == "duckdb":
        # The adapter's own `database` only repeats the file's name.
        fields["database"] = _from_project(options.pop("path", ":memory:"), project_folder)
        # dbt runs in the project's folder, so paths in views and attachments start there.
        options["file_search_path"] = os.path.abspath(project_folder)
        attached = options.get("attach", [])
        if not (isinstance(attached, list) and all(_is_attachment(it) for it in attached)):
            raise LintageError("'attach' must be a list whose items each have a 'path'.")
        for each in attached:
            each["path"] = _from_project(each["path"], project_folder)
    return Connection(engine=engine, port=port, options=options, secrets=secrets, **fields)


def _is_attachment(value: Any) -> bool:
    return isinstance(value, dict) and "path" in value


def _from_project(stated: Any, project_folder: str) -> str:
    """A DuckDB path, unless it is in memory, a URL or another database's connection string."""
    if re.match(r":memory:|\w\w+[:=]", path := str(stated)):
        return path
    return os.path.abspath(os.path.join(project_folder, os.path.expanduser(path)))


def _secrets(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _secrets(each, str(key))
    elif isinstance(value, list):
        for each in value:
            yield from _secrets(each, name)
    elif isinstance(value, str | int | float) and not isinstance(value, bool) and value != "":
        text = str(value)
        if _SECRET_NAME.search(name):
            # A driver may quote one line of a key.
            yield from filter(str.strip, [text, *text.splitlines()])
        elif is_url(text) or text.startswith(("md:", "motherduck:")):
            yield from secrets_in(text)
        else:
            yield from re.findall(r"(?i)\bpassword=([^\s;]+)", text)


def _render(value: Any, where: str) -> Any:
    if isinstance(value, dict):
        return {key: _render(each, f"{where}.{key}") for key, each in value.items()}
    if isinstance(value, list):
        return [_render(each, where) for each in value]
    if isinstance(value, str) and re.search(r"\{[{%#]", value):
        try:
            from lintage.platforms.dbt.profile_values import render
        except ImportError:
            raise missing_extra("Jinja in a profile", "checks") from None
        return render(value, where)
    return value
