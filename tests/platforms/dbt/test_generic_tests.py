"""Generic tests in a project that is read from its files."""

from lintage import load_project
from tests.support import write


def test_a_projects_version_of_one_of_dbts_tests_adds_its_config_and_refs():
    macro = (
        "{% macro default__test_accepted_values(model, column_name, values, quote) %}"
        "{{ config(severity='warn') }} select * from {{ ref('codes') }}{% endmacro %}"
    )
    column = "{name: id, data_tests: [{accepted_values: {arguments: {values: [1]}}}]}"
    files = {
        "dbt_project.yml": "name: shop",
        "macros/tests.sql": macro,
        "models/orders.sql": "select 1 as id",
        "models/codes.sql": "select 1 as id",
        "models/schema.yml": f"models: [{{name: orders, columns: [{column}]}}]",
    }
    write(".", files)
    [test] = load_project().tests
    assert test.severity == "warn"
    assert [parent.name for parent in test.parents] == ["orders", "codes"]
