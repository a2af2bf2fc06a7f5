"""Finding outside programs and data, and writing small manifests."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = (ROOT / os.environ.get("LINTAGE_SHARED", "../shared")).resolve()
# Never empty, so that a test over the corpus still runs, and finds the data missing.
CORPUS = sorted(path.parent.name for path in SHARED.glob("corpus/*/manifest.json")) or ["absent"]
# Sets whose models are all in packages.
PACKAGES = {
    "v07-bigquery-shopify": ["shopify", "shopify_source"],
    "v12-postgres-zendesk": ["zendesk"],
}


def shared(*parts):
    path = SHARED.joinpath(*parts)
    if not path.exists():
        missing(f"{path} is absent. Point LINTAGE_SHARED at the reference data.")
    return path


def missing(message):
    """Skip a test that lacks a program or reference data. In CI, fail it."""
    if os.environ.get("LINTAGE_REQUIRE_PROGRAMS"):
        pytest.fail(message)
    pytest.skip(message)


def program(environment, name=None):
    path = ROOT / ".envs" / environment / "bin" / (name or environment)
    if not path.exists():
        missing(f"{environment} is not installed. Run `make .envs/{environment}/ready`.")
    return path


def dbt(folder, *arguments):
    quiet = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    command = [program("dbt"), "--no-use-colors", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | quiet, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_example(name, folder):
    built = shutil.ignore_patterns("target", "logs", "*.duckdb", ".lintage")
    return Path(shutil.copytree(ROOT / "examples" / name, folder / name, ignore=built))


def write(folder, files):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def node(name, resource_type="model", package="shop", parents=(), **fields):
    return {
        "unique_id": f"{resource_type}.{package}.{name}",
        "name": name,
        "resource_type": resource_type,
        "package_name": package,
        "fqn": [package, name],
        "original_file_path": f"models/{name}.sql",
        "raw_code": "select 1",
        "depends_on": {"nodes": list(parents)},
        **fields,
    }


def generic_test(kind, model, column=None, **fields):
    tested = f"model.shop.{model}"
    metadata = {"name": kind, "kwargs": {"column_name": column} if column else {}}
    fields = {"attached_node": tested, "column_name": column, "test_metadata": metadata, **fields}
    return node(f"{kind}_{model}_{column}", "test", parents=[tested], **fields)


def well_kept(name, **fields):
    columns = {"id": {"name": "id", "description": "The key."}}
    kept = {"description": "One row for each thing.", "meta": {"owner": "Ana"}, "columns": columns}
    return [node(name, **kept | fields), generic_test("unique", name, "id")]


def write_manifest(folder, nodes, version=12, metadata=(), **sections):
    document = {
        "metadata": {
            "dbt_schema_version": f"https://schemas.getdbt.com/dbt/manifest/v{version}.json",
            "project_name": "shop",
            **dict(metadata),
        },
        "nodes": {entry["unique_id"]: entry for entry in nodes},
        **sections,
    }
    write(folder, {"target/manifest.json": json.dumps(document)})
    return Path(folder, "target/manifest.json")
