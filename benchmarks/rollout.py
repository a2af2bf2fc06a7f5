"""What a baseline adds to `lint` of a manifest, and what finding lines for SARIF costs."""

import json
import shutil
import subprocess
import sys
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

MODELS = 2_500
PLAIN, HELD = SCRATCH / "rollout", SCRATCH / "rollout-baseline"
MANIFEST = "target/manifest.json"
NEEDED = SCRATCH / "rollout-yaml-files.txt"

_BARE_PASS = """
import sys, yaml
for path in open(sys.argv[1]).read().splitlines():
    with open(path, "rb") as file:
        yaml.load(file.read(), Loader=yaml.CSafeLoader)
print("loaded")
"""


def lint(folder: Path, format: str) -> Command:
    proof = {"json": '"project": {', "text": "Project score", "sarif": '"startLine"'}[format]
    return Command([program("lintage"), "lint", folder / MANIFEST, "-f", format], proof)


def prepare() -> None:
    from benchmarks.project_files import write_project

    for folder in (PLAIN, HELD):
        shutil.rmtree(folder, ignore_errors=True)
        write_project(scaled_project(MODELS) / "target", folder)
        # So that SARIF's paths start here, and not at the root of this checkout.
        (folder / ".git").mkdir()
    create = [program("lintage"), "baseline", "create", HELD / MANIFEST]
    subprocess.run(create, cwd=HELD, check=True, capture_output=True)

    # Not from SARIF, whose limit on results would leave out files that were read.
    listing = [program("lintage"), "lint", PLAIN / MANIFEST, "-f", "gitlab"]
    done = subprocess.run(listing, capture_output=True)
    places = [it["location"] for it in json.loads(done.stdout)]
    in_yaml = [it for it in places if it["path"].endswith((".yml", ".yaml"))]
    files = sorted({PLAIN / it["path"] for it in in_yaml})
    NEEDED.write_text("\n".join(map(str, files)))
    placed = sum(it["lines"]["begin"] > 1 for it in in_yaml)
    if placed < 0.9 * len(in_yaml):
        sys.exit(f"Only {placed:,} of {len(in_yaml):,} findings in YAML have a line. See {PLAIN}.")
    size = sum(it.stat().st_size for it in files) / 1e6
    print(f"\n{len(places):,} findings; {placed:,} in {len(files):,} YAML files of {size:.1f} MB")


def main() -> None:
    # In another process: a child's peak memory is never less than its parent's.
    code = "from benchmarks.rollout import prepare; prepare()"
    subprocess.run([sys.executable, "-c", code], check=True)

    bare = Command([program("lintage", "python"), "-c", _BARE_PASS, NEEDED], "loaded")
    times = race({"lint -f sarif": lint(PLAIN, "sarif"), "bare C loader": bare}, rounds=7)
    print_race(f"SARIF with lines, {MODELS:,} models", times)
    ratio = times["lint -f sarif"].seconds / times["bare C loader"].seconds
    print_goal("times a bare pass over the YAML", ratio, at_most=2)

    for format in ("json", "text"):
        times = race({"no baseline": lint(PLAIN, format), "baseline": lint(HELD, format)}, 11)
        print_race(f"lint -f {format}, {MODELS:,} models", times)
        ratio = times["baseline"].seconds / times["no baseline"].seconds
        print_goal("times as long with a baseline", ratio, at_most=1.25)
