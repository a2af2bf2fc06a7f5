"""Builds versions of a project with real dbt, and stores what happened to each.

This runs as a script in dbt's own environment, so that dbt starts only once.
"""

import gc
import hashlib
import json
import shutil
import sys
from pathlib import Path

import duckdb
from dbt.cli.main import dbtRunner

DATABASE = Path("shop.duckdb")
PARSED = Path("target/partial_parse.msgpack")
QUIET = ["--log-level", "none", "--log-level-file", "none", "--no-write-json"]
# A snapshot makes these from the time of the run.
CLOCK_COLUMNS = {"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}


def check_out(files):
    for folder in ("models", "macros", "seeds", "snapshots"):
        shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def fingerprint(connection, relation):
    """A digest of a table's names, types and values, in whatever order they come."""
    try:
        described = connection.execute(f"describe {relation}").fetchall()
        columns = sorted((name.lower(), data_type) for name, data_type, *_ in described)
        names = ", ".join(f'"{name}"' for name, _ in columns if name not in CLOCK_COLUMNS)
        rows = connection.execute(f"select {names} from {relation}").fetchall()
    except duckdb.Error:  # A view's values are computed only now.
        return "unreadable"
    return hashlib.sha256(repr((columns, sorted(map(repr, rows)))).encode()).hexdigest()


def build(*arguments, load=""):
    """The errors of one `dbt build`, and a fingerprint of each dataset that it built."""
    with duckdb.connect(DATABASE) as connection:
        connection.execute(f"set threads = 1; {load}")
        run = dbtRunner().invoke(["build", *QUIET, *arguments])
        if run.exception:
            return {"errors": {"project": str(run.exception)}, "data": {}}
        errors, data = {}, {}
        for result in run.result:
            node = result.node
            if result.status == "error":
                errors[node.name] = result.message
            elif result.status == "success" and getattr(node, "relation_name", None):
                data[node.name] = fingerprint(connection, node.relation_name)
        return {"errors": errors, "data": data}


def main(plan):
    check_out(plan["files"])
    first = build(load=plan["first_load"])
    # Brings all else up to date, so that a version need build only what lies below its edit.
    second = build("--exclude", *plan["stateful"], load=plan["second_load"])
    assert not first["errors"] and not second["errors"], (first, second)
    start = {path: path.read_bytes() for path in (DATABASE, PARSED)}
    gc.freeze()
    gc.set_threshold(100_000)
    for version in plan["versions"]:
        for path, content in start.items():
            path.write_bytes(content)
        check_out(version["files"])
        outcome = build("--select", *version["select"])
        Path(version["result"]).write_text(json.dumps(outcome))


if __name__ == "__main__":
    main(json.load(sys.stdin))
