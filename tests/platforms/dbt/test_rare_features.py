"""Corners of dbt's parser. Each value is the one in a manifest of dbt 1.11."""

import pytest

from tests.platforms.dbt.reading import read

MODEL = {"models/a.sql": "select 1 as id"}
KIT = {"dbt_packages/kit/dbt_project.yml": "name: kit"}
RAW = "sources: [{name: raw, %s, tables: [{name: t, %s}]}]"
DAY = "{count: 1, period: day}"


def subject(unique_id, files, settings=""):
    project = read(MODEL | files, settings)
    assert (project.mistakes, project.failures) == ([], [])
    [found] = [item for key, item in project.subjects.items() if key.startswith(unique_id)]
    return found


def properties(text):
    return {"models/properties.yml": text}


@pytest.mark.parametrize(
    ("expression", "value"),
    [("1 + 1", "2"), ("true", "True"), ("'2' | as_number", 2), ("var('n', 1) + 1", 2)],
)
def test_an_expression_of_constants_gives_text(expression, value):
    files = properties(f'models: [{{name: a, meta: {{n: "{{{{ {expression} }}}}"}}}}]')
    assert subject("model", files).meta == {"n": value}


def test_a_description_in_meta_is_rendered_by_its_position():
    meta = """meta: {description: "{{ 'made' }}"}"""
    assert subject("source", properties(RAW % (meta, ""))).meta == {"description": "made"}
    files = properties(f"models: [{{name: a, versions: [{{v: 1, config: {{{meta}}}}}]}}]")
    assert subject("model", files).meta == {"description": "{{ 'made' }}"}


def test_a_description_sees_the_vars_of_the_root_project():
    entry = """models: [{name: b, description: "{{ var('v') }}", meta: {v: "{{ var('v') }}"}}]"""
    files = KIT | {"dbt_packages/kit/models/b.sql": "", "dbt_packages/kit/models/b.yml": entry}
    model = subject("model.kit", files, "vars: {shop: {v: root}, kit: {v: own}}")
    assert (model.description, model.meta) == ("root", {"v": "own"})


def test_the_folder_of_generic_tests_defines_no_other_macro():
    code = "{% test positive(model) %}{% endtest %}{% macro helper() %}{% endmacro %}"
    assert subject("macro", {"tests/generic/tests.sql": code}).name == "test_positive"


def test_a_foreign_key_is_among_the_refs():
    key = """{type: foreign_key, to: "ref('b')", columns: [id]}"""
    files = properties(f"models: [{{name: a, constraints: [{key}]}}]") | {"models/b.sql": ""}
    assert [ref["name"] for ref in subject("model.shop.a", files).raw["refs"]] == ["b"]


def test_a_models_own_quoting_is_not_in_its_relation_name():
    model = subject("model", {}, "models: {+quoting: {identifier: false}}")
    assert model.relation_name == '"shop"."sandbox"."a"'


def test_a_null_clears_a_setting_only_for_naming():
    files = {"models/a.sql": "{{ config(schema=none, unique_key=none) }}"}
    model = subject("model", files, "models: {+schema: marts, +unique_key: id}")
    assert (model.config["schema"], model.config["unique_key"]) == ("marts", "id")
    assert model.schema == "sandbox"


def test_grants_with_a_plus_add_up_across_calls():
    code = "{{ config(grants={'+select': 'b'}) }}{{ config(grants={'+select': ['c']}) }}"
    model = subject("model", {"models/a.sql": code}, "models: {+grants: {select: [a]}}")
    assert model.config["grants"] == {"select": ["a", "b", "c"]}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("store_failures=true", (True, "table")),
        ("store_failures=false", (False, "ephemeral")),
        ("store_failures=true, store_failures_as='ephemeral'", (False, "ephemeral")),
        ("store_failures_as='view'", (True, "view")),
    ],
)
def test_one_setting_for_failures_implies_the_other(config, expected):
    test = subject("test", {"tests/check.sql": f"{{{{ config({config}) }}}}"})
    assert (test.config["store_failures"], test.config["store_failures_as"]) == expected


@pytest.mark.parametrize(("own_name", "severity"), [("other", "warn"), ("advised", "error")])
def test_a_test_of_the_same_name_hides_a_packages_config(own_name, severity):
    advised = "{% test advised(model) %}{{ config(severity='warn') }}{% endtest %}"
    files = KIT | properties("models: [{name: a, tests: [kit.advised]}]")
    files["dbt_packages/kit/macros/tests.sql"] = advised
    files["macros/tests.sql"] = f"{{% test {own_name}(model) %}}{{% endtest %}}"
    assert subject("test", files).severity == severity


def test_a_sources_tags_replace_the_projects():
    files = properties(RAW % ("tags: [own]", ""))
    assert subject("source", files, "sources: {+tags: [project]}").tags == ["own"]


def test_a_null_field_in_a_tables_config_leaves_its_sources():
    files = properties(RAW % ("loaded_at_field: at", "config: {loaded_at_field: null}"))
    assert subject("source", files).raw["loaded_at_field"] == "at"


def test_an_override_resets_a_sources_freshness_and_config():
    own = RAW % (f"freshness: {{warn_after: {DAY}}}, config: {{tags: [kit]}}", "")
    files = KIT | properties("sources: [{name: raw, overrides: kit}]")
    source = subject("source", files | {"dbt_packages/kit/models/raw.yml": own})
    assert (source.freshness.warn_after.count, source.tags) == (None, [])


def test_an_override_drops_a_tables_null_threshold():
    override = f"sources: [{{name: raw, overrides: kit, freshness: {{error_after: {DAY}}}}}]"
    own = RAW % ("loader: ftp", "freshness: {error_after: null}")
    files = KIT | properties(override) | {"dbt_packages/kit/models/raw.yml": own}
    assert subject("source", files).freshness.error_after.count == 1


def test_an_exposures_config_replaces_the_projects_and_beats_its_own_meta():
    exposure = "exposures: [{name: e, tags: [top], meta: {a: top}, config: {tags: [own]}}]"
    found = subject("exposure", properties(exposure), "exposures: {+tags: [all], +meta: {a: all}}")
    assert (found.tags, found.meta) == (["own", "top"], {"a": "all"})


def test_a_measures_metric_has_the_meta_of_its_semantic_model():
    measure = "{name: m, create_metric: true}"
    files = properties(
        f"""semantic_models: [{{name: s, model: "ref('a')", measures: [{measure}]}}]"""
    )
    assert subject("metric", files, "semantic-models: {+meta: {a: 1}}").meta == {"a": 1}


def test_a_unit_test_keeps_its_description_as_written_and_its_tags_in_its_config():
    entry = """unit_tests: [{name: u, model: a, description: "{{ x() }}", config: {tags: t}}]"""
    test = subject("unit_test", properties(entry))
    assert (test.description, test.tags, test.config["tags"]) == ("{{ x() }}", [], ["t"])


def test_a_macro_that_dbts_own_macros_call_is_in_use():
    code = "{% macro apply_grants() %}{% endmacro %}{% macro apply_rules() %}{% endmacro %}"
    in_use = read(MODEL | {"macros/own.sql": code}).origin.macros_in_use()
    assert in_use & {"apply_grants", "apply_rules"} == {"apply_grants"}


def test_yaml_cannot_switch_a_singular_test_on():
    entry = "data_tests: [{name: check, config: {enabled: true}}]"
    files = MODEL | {"tests/check.sql": "select 1", "tests/check.yml": entry}
    assert read(files, "data_tests: {+enabled: false}").origin.disabled_names() == {"check"}
