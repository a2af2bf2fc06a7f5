"""The hooks, installed and run by real pre-commit on a machine with no dbt."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, write

SHIPPED = (".pre-commit-hooks.yaml", "pyproject.toml", "hatch_build.py", "README.md", "LICENSE")
PROJECT = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}\n",
    ".gitignore": "target/\nlogs/\n.user.yml\n.lintage/\n",
    "models/orders.sql": "select 1 as id\n",
    "models/_models.yml": """\
models:
  - name: orders
    description: One row for each order.
    config: {meta: {owner: Ana}}
    columns:
      - name: id
        description: The order's number.
        data_tests: [unique, not_null]
""",
}


def commit(folder):
    identity = ["-c", "user.name=Ana", "-c", "user.email=ana@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.slow
def test_the_hooks_run_under_try_repo_without_dbt_or_node(tmp_path):
    # A copy, since try-repo sees only what git tracks.
    hooks, shop, programs = (tmp_path / it for it in ("hooks", "shop", "bin"))
    shutil.copytree(ROOT / "src", hooks / "src", ignore=shutil.ignore_patterns("__py*", "bundle"))
    for name in SHIPPED:
        shutil.copy(ROOT / name, hooks)
    write(shop, PROJECT)
    commit(hooks)
    commit(shop)
    programs.mkdir()
    for path in map(shutil.which, ("git", "sed", "basename", "uname")):
        (programs / Path(path).name).symlink_to(path)
    environment = os.environ | {
        "PATH": str(programs),
        "PRE_COMMIT_HOME": str(tmp_path / "cache"),
    }

    def try_repo(*hook):
        command = [sys.executable, "-m", "pre_commit", "try-repo", hooks, *hook, "--all-files"]
        done = subprocess.run(command, cwd=shop, env=environment, capture_output=True, text=True)
        lines = [it for it in done.stdout.splitlines() if it.startswith("lintage ")]
        return [it.rpartition(".")[2] for it in lines], done.stdout + done.stderr

    verdicts, log = try_repo("lintage-lint")
    assert verdicts == ["Passed"], log

    write(shop, {"models/bare.sql": "select id from {{ ref('orders') }}\n"})
    commit(shop)
    verdicts, log = try_repo()
    assert verdicts[:2] == ["Failed", "Passed"], log
    assert "Model: bare" in log
    assert any("name: bare" in it.read_text() for it in shop.glob("models/*.yml")), log
