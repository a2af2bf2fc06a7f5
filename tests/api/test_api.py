import gc
import json

import pytest

import lintage as api
from tests.support import node, shared, write_manifest


@pytest.mark.parametrize("format", ["json", "text"])
def test_the_api_gives_the_commands_report(lintage, format):
    path = shared("corpus/v12-duckdb-nba")
    report, run = (
        api.lint_project(path, select="tag:nba"),
        lintage("lint", path, "-s", "tag:nba", "-f", format),
    )
    assert (report.exit_code, api.render(report, format) + "\n") == (run.code, run.out)


@pytest.mark.parametrize("count", [1, 32, 33, 70])
def test_json_written_in_batches_is_one_indented_document(tmp_path, count):
    path = write_manifest(tmp_path, [node(f"m{number}") for number in range(count)])
    text = api.render(api.lint_project(path), "json")
    assert text == json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    assert len(json.loads(text)["evaluables"]) == count


def test_bad_input_raises_and_the_collector_is_back_on():
    with pytest.raises(api.LintageError, match="no such file"):
        api.lint_project("nowhere")
    assert gc.isenabled()
