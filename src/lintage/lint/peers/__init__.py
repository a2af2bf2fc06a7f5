"""Other linters' checks, each as one or more tables of our settings. The rows are in TOML files."""

import os
import tomllib
from typing import Any

from lintage.lint.configure import Preset, Table
from lintage.lint.rules.presets import from_tables, minimal

PEERS = ("dbt-score", "dbt-bouncer", "dbtective", "dbt-project-evaluator", "dbt-checkpoint")
NOTE = "note"


def checks_of(peer: str) -> dict[str, list[dict[str, Any]]]:
    """A table's `note` says where our rule differs, and is no setting.

    A check that is left out has a note alone.
    """
    with open(os.path.join(os.path.dirname(__file__), f"{peer}.toml"), "rb") as file:
        rows = tomllib.load(file)
    return {check: it if isinstance(it, list) else [it] for check, it in rows.items()}


def tables_for(peer: str) -> dict[str, Table]:
    """As `[rules.NAME]` tables, named for the checks."""
    return {
        f"{check}_{at}" if at > 1 else check: {k: v for k, v in table.items() if k != NOTE}
        for check, tables in checks_of(peer).items()
        for at, table in enumerate(tables, start=1)
        if table.keys() != {NOTE}
    }


def project_evaluator() -> Preset:
    """Its checks and default thresholds, named `evaluator.` and the check without its `fct_`."""
    tables = tables_for("dbt-project-evaluator")
    rules = from_tables(
        {f"evaluator.{name.removeprefix('fct_')}": it for name, it in tables.items()}
    )
    waivers = [rule for rule in minimal().rules if not rule.health]
    return Preset(rules=[*rules.values(), *waivers])
