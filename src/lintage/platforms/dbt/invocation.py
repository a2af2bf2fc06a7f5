"""What a reading of a project's files is given from outside them: the target, vars, variables."""

import os
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from lintage.platforms.dbt.folder import DbtFolder
from lintage.platforms.reader import ReadOptions
from lintage.settings.definition import Settings


class Invocation(Struct, frozen=True):
    # What templates see as `target`. It holds no secret.
    target: dict[str, Any]
    # The kind of warehouse, if it is known.
    engine: str | None
    # From --vars.
    vars: dict[str, Any]
    environment: Mapping[str, str]
    notes: list[str]


def invocation_of(folder: DbtFolder, options: ReadOptions, settings: Settings) -> Invocation:
    from lintage.platforms.dbt.profiles import _find_profiles_file, _read_profiles, _target_output

    try:
        profiles = _read_profiles(_find_profiles_file(folder.path, None))
        name = folder.settings.get("profile")
        output = _target_output(profiles, name, None)
        target_name = profiles[name].get("target")
    except Exception:
        output, target_name = {}, "default"
    database = next(
        (output[key] for key in ("database", "dbname", "project", "catalog") if key in output), None
    )
    if output.get("type") == "duckdb":
        database = database or os.path.splitext(os.path.basename(output.get("path") or "memory"))[0]
    schema = output.get("schema") or output.get("dataset") or "main"
    target = {key: value for key, value in output.items() if key != "password"}
    target |= {
        "name": target_name,
        "target_name": target_name,
        "database": database,
        "schema": schema,
    }
    return Invocation(target, output.get("type"), {}, os.environ, [])
