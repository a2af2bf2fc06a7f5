"""A whole generated project: a root, an installed package and a local one.

python -m tools.generator.project FOLDER SEED [MODELS]
"""

import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tools.generator.choices import Choices, Entry
from tools.generator.consumers import add_consumers, add_time_spine
from tools.generator.package import Package, as_yaml

_MODELS_IN_A_PACKAGE = 4
_PROFILE = {
    "target": "dev",
    "outputs": {
        "dev": {"type": "duckdb", "path": "shop.duckdb", "schema": "sandbox"},
        "prod": {"type": "duckdb", "path": "warehouse.duckdb", "schema": "analytics"},
    },
}


@dataclass
class GeneratedProject:
    files: dict[str, str]
    # One way to read it. Any other target, vars or environment gives a valid project too.
    target: str
    vars: Entry
    environment: dict[str, str]

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        # As `dbt deps` would install it.
        (folder / "dbt_packages/nearby").symlink_to("../vendor/nearby")


def generate(seed: int, models: int = 16) -> GeneratedProject:
    choices = Choices(seed)
    installed = _package("kit", choices, _MODELS_IN_A_PACKAGE)
    local = _package("nearby", choices, _MODELS_IN_A_PACKAGE)
    root = _package("shop", choices, models)
    add_time_spine(root)
    _configure_root(root, [installed, local])
    _override_source(root, installed)
    _replace_model(root, installed)
    _add_root_files(root)

    files = root.files()
    for folder, package in (("dbt_packages/kit", installed), ("vendor/nearby", local)):
        files |= {f"{folder}/{path}": text for path, text in package.files().items()}
    for path, text in files.items():
        if choices.chance(0.1):
            files[path] = text.replace("\n", "\r\n")
    return GeneratedProject(
        files,
        choices.choice(["dev", "prod"]),
        choices.some_of(0.4, region=["south"], wide=[True], floor=[5]),
        choices.some_of(0.4, SHOP_MODE=["loud"], SHOP_DATABASE=["elsewhere"]),
    )


def _package(name: str, choices: Choices, models: int) -> Package:
    package = Package(name, choices, models)
    package.add_definitions()
    package.add_datasets()
    add_consumers(package)
    package.settings["vars"] = {"region": f"{name}_north", "since": date(2024, 1, 31)}
    package.settings["vars"] |= choices.some_of(0.3, **{name: [{"region": "scoped"}]})
    for section, config in _project_config(choices).items():
        package.settings[section] = {name: config}
    package.settings["models"][name]["retired"] = {"+enabled": False}
    parent = choices.choice(choices.parents)
    hooks = ["{{ audit('run') }}", ["select 1", f"select * from {{{{ {parent} }}}}"]]
    package.settings |= choices.some_of(0.4, **{"on-run-start": hooks, "on-run-end": hooks})
    return package


def _project_config(choices: Choices) -> Entry:
    """The sections of dbt_project.yml, for one package."""

    def level(config: Entry, **folders: Entry) -> Entry:
        # A setting needs its plus only where it could be taken for a folder.
        return folders | {
            f"+{key}" if isinstance(value, dict) or choices.chance(0.8) else key: value
            for key, value in config.items()
        }

    def model_level(**folders: Entry) -> Entry:
        materialized = ["table", "view", "{{ 'table' if target.name == 'prod' else 'view' }}"]
        config = choices.node_config() | choices.some_of(0.3, materialized=materialized)
        return level(config, **folders)

    def test_level(**folders: Entry) -> Entry:
        config = choices.test_config()
        config.pop("where", None)  # It reads a var, which this file cannot.
        return level(config, **folders)

    freshness = choices.some_of(
        0.3, freshness=[{"warn_after": {"count": 2, "period": "day"}}], event_time=["loaded_at"]
    )
    return {
        "models": model_level(
            staging=model_level(crm=model_level()), marts=model_level(core=model_level())
        ),
        "seeds": level(choices.node_config(), lookups={"+column_types": {"status": "text"}}),
        "snapshots": level(choices.node_config(), crm=level(choices.labels())),
        "data_tests": test_level(staging=test_level(), finance=test_level(), sql=test_level()),
        "sources": level(
            choices.listed_labels() | freshness, staging=level(choices.listed_labels())
        ),
        "unit_tests": level(choices.labels(), marts=level(choices.labels())),
        "exposures": level(choices.listed_labels()),
        "metrics": level(choices.some_of(0.4, meta=[choices.meta()])),
        "semantic-models": level(choices.some_of(0.4, meta=[choices.meta()])),
        "saved-queries": level(choices.some_of(0.4, meta=[choices.meta()])),
    }


def _configure_root(root: Package, packages: list[Package]) -> None:
    choices, settings = root.choices, root.settings
    settings["profile"] = "shop"
    settings["flags"] = {"require_generic_test_arguments_property": choices.nests_arguments}
    settings |= choices.some_of(
        0.3,
        quoting=[{"database": False}, {"identifier": False}],
        dispatch=[[{"macro_namespace": "kit", "search_order": ["nearby", "shop", "kit"]}]],
    )
    settings["vars"] |= choices.some_of(0.4, kit=[{"region": "for_kit", "wide": True}])
    settings["models"] |= choices.some_of(0.3, **{"+tags": ["everywhere"], "+meta": [{"tier": 9}]})
    for package in packages:
        for section, config in _project_config(choices).items():
            if choices.chance(0.4):
                config.pop("+enabled", None)
                settings[section][package.name] = config
    if choices.chance(0.3):
        settings["tests"] = settings.pop("data_tests")


def _override_source(root: Package, package: Package) -> None:
    choices = root.choices
    source = package.sources[0]
    table = choices.described(source["tables"][0]["name"]) | root.freshness()
    table |= table.pop("config", {})  # dbt takes none here.
    table |= choices.some_of(0.5, identifier=["moved"], columns=[choices.columns()])
    override = choices.described(source["name"]) | root.freshness()
    override |= {"overrides": package.name, "schema": "overridden", "tables": [table]}
    if choices.chance(0.7):
        root.describe(root.models_folder, "sources", override)


def _replace_model(root: Package, package: Package) -> None:
    """Switch off one of the package's models, for one of the root's that has the same name."""
    name = root.choices.name("replaced")
    package.texts[f"{package.models_folder}/{name}.sql"] = "select 1 as id"
    package.texts[f"{package.models_folder}/after_{name}.sql"] = f"from {{{{ ref('{name}') }}}}"
    entry = root.choices.described(name) | {"columns": [{"name": "id", "tests": ["unique"]}]}
    package.describe(package.models_folder, "models", entry)
    root.texts[f"{root.models_folder}/{name}.sql"] = root.query()
    root.settings["models"].setdefault(package.name, {})[name] = {"+enabled": False}


def _add_root_files(root: Package) -> None:
    nightly = {"union": ["tag:daily", {"method": "path", "value": "seeds", "children": True}]}
    selectors = [
        {"name": "nightly", "definition": nightly},
        {"name": "finance", "definition": "tag:finance"},
    ]
    packages = [{"package": "example/kit", "version": "1.0.0"}, {"local": "vendor/nearby"}]
    root.texts |= {
        "profiles.yml": as_yaml({"shop": _PROFILE}),
        "selectors.yml": as_yaml({"selectors": selectors}),
        root.choices.choice(["packages.yml", "dependencies.yml"]): as_yaml({"packages": packages}),
        ".dbtignore": "# Not ready\n**/drafts/\n*.wip.sql\n",
        f"{root.models_folder}/drafts/draft.sql": "{{ ref('ghost') }}",
        f"{root.models_folder}/later.wip.sql": "{% if",
    }


if __name__ == "__main__":
    generate(*map(int, sys.argv[2:])).write(Path(sys.argv[1]))
