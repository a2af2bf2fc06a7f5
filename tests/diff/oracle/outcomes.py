"""What real dbt does with each mutation. Outcomes are stored, so each is built only once."""

import hashlib
import json
import os
import subprocess
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tests.diff.oracle.mutations import Mutation
from tests.diff.oracle.project import FILES, FIRST_LOAD, SECOND_LOAD, STATEFUL
from tests.support import program

BUILDER = Path(__file__).with_name("builder.py")
CONTROL = Mutation("control", "no edit", {})
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_VERSION_CHECK": "false",
}


class Outcome(NamedTuple):
    # dbt's message for each node that failed. A test that only finds bad rows is not among them.
    errors: dict[str, str]
    # The names of the datasets that were built, and differ from the control's.
    other_data: set[str]


def outcomes(mutations, store, folder):
    """The outcome of each mutation. Those that `store` lacks are built in `folder`."""
    store.mkdir(parents=True, exist_ok=True)
    versions = [
        {"files": mutation.files, "select": to_build(mutation), "result": str(path)}
        for mutation in (CONTROL, *mutations)
        if not (path := stored_at(store, mutation)).exists()
    ]
    if versions:
        run_builder(versions, folder)
    control = json.loads(stored_at(store, CONTROL).read_text())
    assert not control["errors"]
    found = []
    for mutation in mutations:
        built = json.loads(stored_at(store, mutation).read_text())
        differing = built["data"].items() - control["data"].items()
        found.append(Outcome(built["errors"], {name for name, _ in differing}))
    return found


def stored_at(store, mutation):
    content = json.dumps([mutation.files, FIRST_LOAD, SECOND_LOAD], sort_keys=True)
    return store / f"{hashlib.sha256(content.encode()).hexdigest()}.json"


def to_build(mutation):
    """Selectors for the edited nodes and all below them, or for everything."""
    if not mutation.edits or None in mutation.edits.values():
        return ["fqn:*"]
    paths = list(map(PurePosixPath, mutation.edits))
    if any(path.parts[0] not in ("models", "seeds", "snapshots") for path in paths):
        return ["fqn:*"]
    return [f"{path.stem}+" for path in paths]


def run_builder(versions, folder):
    plan = {
        "files": FILES,
        "first_load": FIRST_LOAD,
        "second_load": SECOND_LOAD,
        "stateful": STATEFUL,
        "versions": versions,
    }
    folder.mkdir()
    done = subprocess.run(
        [program("dbt", "python"), "-I", BUILDER],
        input=json.dumps(plan),
        cwd=folder,
        env=os.environ | NO_TELEMETRY,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
