"""A team's first days, on a real dbt project in a git repository."""

import subprocess
from pathlib import Path

import pytest

from tests.support import copy_example, dbt

pytestmark = pytest.mark.slow


def test_from_init_to_prune(lintage, tmp_path, monkeypatch):
    def edit(old, new):
        yaml.write_text(yaml.read_text().replace(old, new, 1))

    monkeypatch.chdir(copy_example("flights", tmp_path))
    yaml, baseline = Path("models/metrics/_metrics.yml"), Path("lintage-baseline.json")
    dbt(".", "parse")
    assert lintage("init").code == lintage("baseline", "create").code == 0
    git = "git -c user.name=Ana -c user.email=ana@example.com"
    subprocess.run(f"git init -q && git add . && {git} commit -qm Start", shell=True, check=True)
    assert lintage("lint").code == lintage("lint", "--changed-since", "HEAD").code == 0

    # From here on, the manifest in target/ lacks the edits, and is not what is read.
    edit("      - name: priority\n", "      - name: priority\n      - name: gate\n")
    line = yaml.read_text().splitlines().index("      - name: gate") + 1
    for run in (lintage("lint"), lintage("lint", "--changed-since", "HEAD")):
        assert run.code == 1
        assert f"{yaml}:{line}: alert_metrics_by_airport: Column 'gate'" in run.out

    edit("\n      - name: gate\n", "\n        description: How urgent they were.\n")
    assert lintage("lint").code == 0
    assert '"priority"' in baseline.read_text()
    assert "0 added, 1 removed" in lintage("baseline", "prune").out
    assert '"priority"' not in baseline.read_text()
