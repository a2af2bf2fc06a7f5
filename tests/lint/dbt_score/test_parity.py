"""The dbt-score preset against the installed dbt-score."""

import json
import subprocess

import pytest

from tests.support import CORPUS, program, shared

pytestmark = pytest.mark.slow

# dbt-score cannot read the rest: manifests before v10, and dbt 2's.
READABLE = [name for name in CORPUS if name.startswith(("v10", "v12", "absent"))]
KEY_TEST = "dbt_score.rules.generic.has_uniqueness_test"
# Documented differences: the key is declared on the model, and tested on its column.
KEYS_THAT_ARE_TESTED = {
    "v12-duckdb-twin": {"customers.v1", "customers.v2", "customers.v3", "orders"}
}


@pytest.mark.parametrize("name", READABLE)
def test_each_result_and_item_score_is_dbt_scores(lintage, name):
    manifest = shared("corpus", name, "manifest.json")
    command = [program("dbt-score"), "lint", "-m", manifest, "-f", "json"]
    theirs = json.loads(subprocess.run(command, capture_output=True).stdout)["evaluables"]
    options = ["--package", "zendesk"] if "zendesk" in name else []
    ours = lintage("lint", "-m", manifest, "--preset", "dbt-score", "-f", "json", *options).json
    ours = {key: it for key, it in ours["evaluables"].items() if ".zendesk." not in key}
    theirs = {key: it for key, it in theirs.items() if ".zendesk." not in key}
    assert list(ours) == list(theirs)

    def verdicts(item):
        return [(rule, it["result"], it["severity"]) for rule, it in item["results"].items()]

    differing = set()
    for key, item in theirs.items():
        if difference := set(verdicts(item)) ^ set(verdicts(ours[key])):
            assert difference == {(KEY_TEST, "WARN", "medium"), (KEY_TEST, "OK", "medium")}, key
            differing.add(key.split(".", 2)[2])
        elif item["results"]:
            assert verdicts(item) == verdicts(ours[key])
            assert ours[key]["score"] == pytest.approx(item["score"], abs=1e-12)
            assert [ours[key][it] for it in ("badge", "pass", "type")] == [
                item[it] for it in ("badge", "pass", "type")
            ]
        else:
            assert ours[key]["score"] is None
    assert differing == KEYS_THAT_ARE_TESTED.get(name, set())
