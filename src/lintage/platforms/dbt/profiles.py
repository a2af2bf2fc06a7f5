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
from lintage.platforms.dbt.folder import DbtFolder, dbt_variable
from lintage.platforms.reader import ReadOptions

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
# Settings whose values are secret. The list `secrets`, and the path of a key's file, are not.
_SECRET_NAME = re.compile(r"(?i)pass|pwd|token|secret(?!s$)|key(?!file|\w*path)|authorization")
_SECRET_VARIABLE_PREFIX = "DBT_ENV_SECRET"
# `:memory:`, a URL, or another database's connection string. One letter and a colon is a drive.
_NOT_A_FILE = r":memory:|\w\w+[:=]"


def from_profile(folder: DbtFolder, options: ReadOptions) -> Connection:
    """The connection that dbt would use."""
    project_folder, profile = folder.path, folder.settings.get("profile")
    target, profiles_dir = options.target, options.profiles_dir
    secrets = {
        value for name, value in os.environ.items() if name.startswith(_SECRET_VARIABLE_PREFIX)
    }
    secrets.discard("")
    path = _find_profiles_file(project_folder, profiles_dir)
    profiles = _read_profiles(path)
    try:
        output = _target_output(profiles, profile, target)
        return _connection(output, project_folder, secrets | set(_find_secrets(output)))
    except LintageError as error:
        raise LintageError(f"{path}: {scrub(str(error), secrets)}") from None


def _find_profiles_file(project_folder: str, profiles_dir: str | None) -> str:
    chosen = profiles_dir or dbt_variable("PROFILES_DIR")
    folders = [chosen] if chosen else [project_folder, os.getcwd(), "~/.dbt"]
    folders = list(dict.fromkeys(os.path.abspath(os.path.expanduser(path)) for path in folders))
    for folder in folders:
        path = os.path.join(folder, "profiles.yml")
        if os.path.isfile(path):
            return short_path(path)
    raise LintageError(
        f"no profiles.yml in {' or '.join(folders)}. "
        "Give its folder with --profiles-dir, or a URL with --warehouse."
    )


def _read_profiles(path: str) -> Any:
    try:
        return read_yaml(path)
    except LintageError as error:
        # A password that starts with "!" is taken for a tag, which the parser's error quotes.
        advice = "it is not a known tag. Quote text that starts with '!'."
        message = re.sub(r"(?s)could not determine a constructor.*", advice, str(error))
        raise LintageError(message) from None


def _target_output(profiles: Any, profile: str | None, target: str | None) -> dict[str, Any]:
    """The rendered settings of the chosen profile's chosen target."""
    name = dbt_variable("PROFILE") or _render(profile, "the project's profile")
    if not name:
        raise LintageError("the project names no profile. Set one in dbt_project.yml.")
    profiles = _mapping(profiles, "the file")
    name = str(name)
    if name not in profiles:
        raise LintageError(describe_unknown("profile", name, profiles.keys() - {"config"}))
    chosen = _mapping(profiles[name], f"profile '{name}'")
    outputs = _mapping(chosen.get("outputs"), f"'outputs' of profile '{name}'")
    target = target or dbt_variable("TARGET")
    if not target:
        target = str(_render(chosen.get("target", "default"), "target"))
    if target not in outputs:
        raise LintageError(f"profile '{name}': {describe_unknown('target', target, outputs)}")
    output = _mapping(outputs[target], f"target '{target}'")
    return {key: _render(value, f"{name}.{target}.{key}") for key, value in output.items()}


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LintageError(f"{what} must be a mapping.")
    return {str(key): item for key, item in value.items()}


def _connection(output: dict[str, Any], project_folder: str, secrets: set[str]) -> Connection:
    engine = str(output.pop("type", ""))
    if not engine:
        raise LintageError("no 'type' is given.")
    if engine not in ENGINES:
        raise LintageError(describe_unknown("warehouse type", engine, ENGINES))
    aliases = _ALIASES.get(engine, {})
    options = {
        aliases.get(key, key): value for key, value in output.items() if value not in (None, "")
    }
    fields = {name: str(options.pop(name)) for name in _FIELDS if name in options}
    try:
        port = int(options.pop("port")) if "port" in options else None
    except (TypeError, ValueError):
        raise LintageError("'port' must be a whole number.") from None
    if engine == "duckdb":
        # The adapter's own `database` only repeats the file's name.
        fields["database"] = _resolve_duckdb_path(options.pop("path", ":memory:"), project_folder)
        # dbt runs in the project's folder, so paths in views and attachments start there.
        options["file_search_path"] = os.path.abspath(project_folder)
        attachments = options.get("attach", [])
        if not isinstance(attachments, list) or not all(map(_is_attachment, attachments)):
            raise LintageError("'attach' must be a list whose items each have a 'path'.")
        for attachment in attachments:
            attachment["path"] = _resolve_duckdb_path(attachment["path"], project_folder)
    return Connection(engine=engine, port=port, options=options, secrets=secrets, **fields)


def _is_attachment(value: Any) -> bool:
    return isinstance(value, dict) and "path" in value


def _resolve_duckdb_path(stated: Any, project_folder: str) -> str:
    """Make a file's path absolute, starting from the project's folder."""
    path = str(stated)
    if re.match(_NOT_A_FILE, path):
        return path
    return os.path.abspath(os.path.join(project_folder, os.path.expanduser(path)))


def _find_secrets(value: Any, name: str = "") -> Iterator[str]:
    """Every text that must not be printed, in the setting `name` and those nested in it."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _find_secrets(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from _find_secrets(item, name)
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
    """Render any Jinja in a value, however deeply it is nested."""
    if isinstance(value, dict):
        return {key: _render(item, f"{where}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_render(item, where) for item in value]
    if isinstance(value, str) and re.search(r"\{[{%#]", value):
        try:
            from lintage.platforms.dbt.profile_values import render
        except ImportError:
            raise missing_extra("Jinja in a profile", "checks") from None
        return render(value, where)
    return value
