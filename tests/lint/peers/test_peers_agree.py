"""dbt-bouncer and dbtective beside our row for each of their checks, on public projects."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from lintage import Settings, findings_of, lint_project, load_project
from lintage.errors import NamesNothing
from lintage.lint.peers import checks_of, tables_for
from lintage.model.selection import select
from tests.lint.peers import careless
from tests.support import PACKAGES, program, shared

pytestmark = pytest.mark.slow

# Each peer refuses the older sets, and dbtective judges no package.
_NEWEST = [
    "careless",
    "fusion-duckdb-twin",
    "v12-duckdb-twin",
]
_NEWEST += ["v12-snowflake-contracts", "v12-sqlserver", "v12-trino"]
SETS = {
    "dbt-bouncer": [*_NEWEST, "v12-postgres-zendesk"],
    "dbtective": [
        *_NEWEST,
        *("v12-bigquery-nested", "v12-bigquery-packages", "v12-duckdb-nba", "v12-postgres-mesh"),
    ],
}

_OWNER, _DAILY, _LOWER = {"keys": ["owner"]}, {"tags": ["daily"]}, "^[a-z_]+$"
_FOLDERS = ["staging", "intermediate", "marts"]
# The peer's settings that say what our row's example does. Any other check runs on its defaults.
ARGUMENTS = {
    "check_column_has_specified_test": {"column_name_pattern": "^is_", "test_name": "not_null"},
    "check_column_name_complies_to_column_type": {
        "column_name_pattern": ".*_date$",
        "type_pattern": "(?i)date$",
    },
    "check_column_names": {"column_name_pattern": _LOWER},
    "check_column_type_complies_to_column_name": {
        "column_name_pattern": "(is|has)_",
        "type_pattern": "(?i)boolean$",
    },
    "check_lineage_permitted_upstream_models": {"upstream_path_pattern": "models/staging"},
    **{
        f"check_{kind}_code_does_not_contain_regexp_pattern": {"regexp_pattern": "(?i).*coalesce"}
        for kind in ("macro", "model")
    },
    **{
        f"check_{kind}_has_meta_keys": _OWNER
        for kind in ("exposure", "macro", "model", "seed", "snapshot", "source", "test")
    },
    **{f"check_{kind}_has_tags": _DAILY for kind in ("model", "snapshot", "source", "test")},
    **{f"check_{kind}_has_labels_keys": {"keys": ["team"]} for kind in ("model", "source")},
    "check_macro_names": {"macro_name_pattern": _LOWER},
    "check_model_access": {"access": "protected"},
    "check_model_alias": {"alias_pattern": _LOWER, "require_explicit_alias": True},
    "check_model_column_has_specified_test": {
        "column_name_pattern": ".*_id$",
        "test_name": "not_null",
    },
    "check_model_column_name_complies_to_column_type": {
        "column_name_pattern": ".*_id$",
        "type_pattern": "(?i)integer$",
    },
    "check_model_column_names": {"column_name_pattern": _LOWER},
    "check_model_column_type_complies_to_column_name": {
        "column_name_pattern": ".*_date$",
        "type_pattern": "(?i)date$",
    },
    "check_model_columns_have_meta_keys": _OWNER,
    "check_model_columns_have_relationship_tests": {"column_name_pattern": "_id$"},
    "check_model_depends_on_macros": {"required_macros": ["dbt.is_incremental"]},
    "check_model_description_contains_regexp_pattern": {"regexp_pattern": "(?i).*one row"},
    "check_model_directories": {"include": "models", "permitted_sub_directories": _FOLDERS},
    "check_model_file_name": {"file_name_pattern": r"[a-z_]+\.sql$"},
    "check_model_grant_privilege": {"privilege_pattern": "select$"},
    "check_model_grant_privilege_required": {"privilege": "select"},
    "check_model_has_constraints": {
        "required_constraint_types": ["primary_key"],
        "materialization": "table",
    },
    "check_model_has_tests_by_name": {"test_names": ["not_null"]},
    "check_model_has_tests_by_type": {"min_number_of_schema_tests": 1},
    "check_model_materialization_permitted": {"permitted_materializations": ["view", "table"]},
    "check_model_names": {"model_name_pattern": "(stg|int|fct|dim)_"},
    "check_model_schema_name": {"schema_name_pattern": "main"},
    "check_model_version_allowed": {"version_pattern": r"\d+$"},
    "check_project_name": {"project_name_pattern": "acme_"},
    "check_run_results_max_execution_time": {"max_execution_time_seconds": 60},
    "check_run_results_max_gigabytes_billed": {"max_gigabytes_billed": 100},
    "check_seed_max_bytes": {"max_bytes": 1_000_000},
    "check_seed_max_row_count": {"max_row_count": 10_000},
    "check_seed_column_names": {"seed_column_name_pattern": _LOWER},
    "check_seed_names": {"seed_name_pattern": "raw_"},
    "check_snapshot_names": {"snapshot_name_pattern": "snap_"},
    "check_source_file_name": {"file_name_pattern": r"_.*__sources\.yml$"},
    "check_source_names": {"source_name_pattern": _LOWER},
    "check_source_pii_meta": {"column_name_pattern": ".*(email|phone|_name$)", "meta_key": "pii"},
    "allowed_subfolders": {"allowed_subfolders": _FOLDERS},
    "code_forbidden_patterns": {"forbidden_patterns": ["coalesce"]},
    "columns_canonical_name": {
        "canonical": "customer_id",
        "invalid_names": ["user_id", "client_id"],
        "applies_to": ["models"],
    },
    "columns_name_convention": {
        "pattern": "snake_case",
        "applies_to": ["models", "seeds", "snapshots", "sources"],
    },
    "has_metadata_keys": {"required_keys": ["owner"]},
    "has_required_tests": {"required_tests": ["not_null"]},
    "has_tags": {"required_tags": ["daily"]},
    "name_convention": {"pattern": "snake_case"},
    "node_dependency": {"from_name_pattern": "^stg_", "parent_name_pattern": "^stg_"},
}
NOT_COMPARED = {
    # These read dbt 2's information schema, which no set has.
    "check_info_schema_query",
    "check_model_column_descriptions_propagated",
    "check_model_column_meta_propagated",
    "check_model_column_types_match_inferred",
    "check_model_columns_have_lineage",
    "check_model_grain_is_tested",
    "check_model_has_grain",
    "check_model_public_columns_not_derived_from_meta",
    "check_source_columns_are_used",
}
# The peer does not say which resource fails these, so only the project's verdict is compared.
NAMELESS = {"check_column_descriptions_are_consistent", "columns_canonical_name"}
# dbt-bouncer raises on these where the warehouse reports no sizes or bills.
SIZES = "check_run_results_|check_seed_max_"
# Both sides pass everything on these. dbt refuses the faults, or the default limit allows all.
NOTHING_FAILS = {
    "check_model_number_of_grants",
    "check_model_single_primary_key",
    "check_snapshot_has_unique_key",
    "check_snapshot_strategy",
    "check_unit_test_expect_format",
    "check_unit_test_given_formats",
}
CATALOG = (
    r"(check_(seed_|source_)?columns_are_|check_column_(?!descriptions)|check_seed_max_|columns_)"
)
_NAMED = r"(?:olumns in '|^exposure '|^(?!Some col|No col|Columns in|exposure ))([\w.]+)"


def run_peer(peer, settings, arguments, folder):
    """JSON is YAML too."""
    (folder / f"{peer}.yml").write_text(json.dumps(settings))
    output = ["--output-format", "json", "--output-file", "found.json"]
    done = subprocess.run(
        [program(peer), "run", *arguments, *output],
        cwd=folder,
        env=os.environ | {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"},
        capture_output=True,
        text=True,
    )
    assert (folder / "found.json").exists(), done.stdout + done.stderr
    return json.loads((folder / "found.json").read_text())


def flagged_by_bouncer(checks, folder, package):
    settings = {"dbt_artifacts_dir": "target", "package_name": package}
    for check in checks:
        section = "catalog_checks" if re.match(CATALOG, check) else "manifest_checks"
        section = "run_results_checks" if check.startswith("check_run_results") else section
        table = {"name": check, **ARGUMENTS.get(check, {})}
        if check in ("check_lineage_permitted_upstream_models", "check_model_max_chained_views"):
            table["package_name"] = package
        settings.setdefault(section, []).append(table)
    results = run_peer("dbt-bouncer", settings, ["--config-file", "dbt-bouncer.yml"], folder)
    # It raises on a seed that is in the catalog alone, which is no resource of the project.
    nodes = json.loads((folder / "target/manifest.json").read_bytes())["nodes"]
    ids = {it["unique_id"] or "" for it in results}
    stale = {it for it in ids if it.startswith("seed.") and it not in nodes}
    results = [it for it in results if it["unique_id"] not in stale]
    # It also raises while it words this check's failure, so there an error is its verdict.
    errors = {it["check_run_id"].partition(":")[0] for it in results if "error" in it["outcome"]}
    assert errors <= {"check_model_materialization_permitted"}
    return {
        (it["check_run_id"].partition(":")[0], it["unique_id"] or "project")
        for it in results
        if it["outcome"] != "success"
    }


def flagged_by_dbtective(checks, folder, _package):
    settings = defaultdict(list)
    for check in checks:
        section = "catalog_tests" if re.match(CATALOG, check) else "manifest_tests"
        settings[section].append({"name": check, "type": check, **ARGUMENTS.get(check, {})})
    arguments = [
        "--artifact-format",
        "json",
        *["--only-manifest"] * ("catalog_tests" not in settings),
    ]
    flagged = set()
    for it in run_peer("dbtective", settings, arguments, folder)["results"]:
        # It gives no id, only a message that names the resource.
        if (check := it["rule_name"]) in NAMELESS:
            flagged.add((check, "project"))
        else:
            name = re.search(_NAMED, it["message"])[1]
            flagged.add((check, f"{it['object_type']}.{name}".lower()))
    return flagged


def flagged_by_us(peer, checks, folder, package):
    path, packages = folder / "target/manifest.json", [package]
    project, tables = load_project(path, packages=packages), {}
    for name, table in tables_for(peer).items():
        try:
            select(project, [table[key] for key in ("select", "allow", "deny") if key in table])
        except NamesNothing:
            continue
        if check_of(name) in checks:
            tables[name] = table
    settings = Settings(rules=tables, sql=True, skip_helpers=False)
    report = lint_project(path, only=tables, settings=settings, packages=packages)
    assert report.errors == []
    return {
        (check_of(it.rule), identity(peer, check_of(it.rule), it.subject))
        for it in findings_of(report)
        if getattr(it.subject, "package_name", package) == package
    }


def check_of(rule):
    return re.sub(r"_\d$", "", rule)


def identity(peer, check, subject):
    """What the peer calls the resource."""
    if subject.resource_type == "project" or check in NAMELESS:
        return "project"
    if peer == "dbt-bouncer":
        return subject.unique_id
    name = subject.name
    if check in ("columns_all_documented", "columns_name_convention"):
        name = subject.get("identifier") or subject.alias
    return f"{subject.resource_type.replace('_', '')}.{name}".lower()


def compare(peer, name, artifacts, folder):
    """What the peer flags, and what we do, each as pairs of a check and a resource."""
    (folder / "target").mkdir()
    for file in artifacts.glob("*.json"):
        shutil.copyfile(file, folder / "target" / file.name)
    has_catalog = (folder / "target/catalog.json").exists()
    checks = [
        it
        for it in checks_of(peer)
        if it not in NOT_COMPARED
        and (has_catalog or not re.match(CATALOG, it))
        and (name == "careless" or not re.match(SIZES, it))
    ]
    [package] = PACKAGES.get(name) or [load_project(folder / "target/manifest.json").name]
    theirs = flagged_by_bouncer if peer == "dbt-bouncer" else flagged_by_dbtective
    return theirs(checks, folder, package), flagged_by_us(peer, checks, folder, package)


@pytest.fixture(scope="module")
def careless_artifacts(tmp_path_factory):
    return careless.build(tmp_path_factory.mktemp("careless"))


@pytest.fixture(scope="module", params=SETS)
def compared(request, careless_artifacts, tmp_path_factory):
    """The peer, and by set, what it and we flag."""
    peer, flagged = request.param, {}
    for name in SETS[peer]:
        artifacts = careless_artifacts if name == "careless" else shared("corpus", name)
        flagged[name] = compare(peer, name, artifacts, tmp_path_factory.mktemp(name))
    return peer, flagged


def differences(flagged):
    """Each as a check, who alone flags it, the set and the resource."""
    return {
        (check, side, name, re.sub(r"^\w+\.\w+\.", "", resource))
        for name, (theirs, ours) in flagged.items()
        for side, alone in (("theirs", theirs - ours), ("ours", ours - theirs))
        for check, resource in alone
    }


def test_the_differences_are_exactly_the_known_ones(compared):
    peer, flagged = compared
    listed = tomllib.loads(Path(__file__).with_name("peer_differences.toml").read_text())[peer]
    assert all(it["why"] for it in listed)
    known = {
        (check, it["only"], name, resource)
        for it in listed
        for check in it["checks"].split()
        for name, resources in it["in"].items()
        for resource in resources.split()
    }
    found = differences(flagged)
    assert sorted(found - known) == [], "These differences are new."
    assert sorted(known - found) == [], "These differences have gone."


def test_both_sides_flag_something_for_each_check(compared):
    """Otherwise they would agree without being tried."""
    peer, flagged = compared
    expected = checks_of(peer).keys() - NOT_COMPARED - NOTHING_FAILS
    for side in zip(*flagged.values(), strict=True):
        assert {check for pairs in side for check, _ in pairs} == expected
