"""`lintage lineage` beside dbt-colibri: from nothing, and after one model has changed."""

import json
import shutil
from itertools import count
from pathlib import Path

from benchmarks.harness import (
    SCRATCH,
    Command,
    print_goal,
    print_race,
    program,
    race,
    scaled_project,
)

_EDITED = "model.big.zendesk__ticket_enriched_c0"


def main() -> None:
    target = scaled_project(2_000, sets=["postgres-zendesk"]) / "target"
    manifest = target / "manifest.json"
    edited = SCRATCH / "edited" / "target" / "manifest.json"
    shutil.copytree(target, edited.parent, dirs_exist_ok=True)
    text, edits = manifest.read_text(), count()
    code = json.loads(text)["nodes"][_EDITED]["compiled_code"]

    def edit() -> None:
        wider = f"select *, 1 as added_{next(edits)} from ({code}\n) as was"
        edited.write_text(text.replace(json.dumps(code), json.dumps(wider)))

    def forget() -> None:
        shutil.rmtree(target.parent / ".lintage", ignore_errors=True)

    for folder in (target.parent, edited.parent.parent):
        (folder / "dbt_project.yml").write_text("name: big\n")
    cold, warm = _lintage(manifest), _lintage(edited)
    cold.prepare, warm.prepare = forget, edit
    commands = {"lintage, cold": cold, "lintage, one model changed": warm}
    times = race(commands | {"dbt-colibri": _colibri(target)}, rounds=3)
    print_race("column lineage, 2,058 models", times)
    for name, goal in zip(commands, (2, 15), strict=True):
        ratio = times["dbt-colibri"].seconds / times[name].seconds
        print_goal(f"{name}, times faster than dbt-colibri", ratio, at_least=goal)


def _lintage(manifest: Path) -> Command:
    return Command([program("lintage-all", "lintage"), "lineage", manifest, "-f", "json"], _EDITED)


def _colibri(target: Path) -> Command:
    output = SCRATCH / "colibri"
    inputs = ["--manifest", target / "manifest.json", "--catalog", target / "catalog.json"]
    options = ["--output-dir", output, "--light", "--disable-telemetry"]
    return Command(
        [program("dbt-colibri", "colibri"), "generate", *inputs, *options],
        _EDITED,
        output / "colibri-manifest.json",
        {"DBT_COLIBRI_NO_VERSION_CHECK": "1"},
    )
