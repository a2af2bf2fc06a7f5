"""One package of a generated project, and the files of its datasets."""

import posixpath
from datetime import date
from typing import Any

import yaml

from tools.generator import macros
from tools.generator.choices import COLUMNS, Choices, Entry

_MODEL_FOLDERS = ("", "staging", "staging/crm", "intermediate", "marts", "marts/core")
_MODELS_PER_SOURCE = 12
_MODELS_PER_YAML_FILE = 4
# YAML's merge key is written in place of this one.
_MERGE = "merge_here"
_DOCS = """
Text outside a block is not read.
{% docs shared %}
Shared, as PACKAGE words it. {% raw %}{{ kept }}{% endraw %}
{% enddocs %}
{%- docs about_PACKAGE -%} It's about {{ 'PACKAGE' | upper }}. {%- enddocs -%}
{% docs unused_in_PACKAGE %} Nothing uses this, in PACKAGE. {% enddocs %}
"""


class Package:
    def __init__(self, name: str, choices: Choices, model_count: int) -> None:
        self.name = name
        self.choices = choices
        self.model_count = model_count
        self.settings: Entry = {"name": name, "version": "1.0.0", "config-version": 2}
        self.models_folder = choices.choice(["models", "models", "transform/sql"])
        self.group = f"{name}_team"
        # The names of its enabled SQL models that any node may read. The first is a table.
        self.models: list[str] = []
        self.versions: dict[str, list[Any]] = {}
        self.sources: list[Entry] = []
        self.functions: list[str] = []
        self.texts: dict[str, str] = {}
        self._documents: dict[str, Entry] = {}
        self._shared_config = choices.labels()
        choices.namespaces.append(name)

    def describe(self, folder: str, section: str, entry: Entry, file: str = "") -> None:
        """Add an entry to one of the folder's YAML files."""
        number = self.choices.randint(0, self.model_count // (_MODELS_PER_YAML_FILE * 6))
        path = posixpath.normpath(f"{folder}/{file or f'_properties_{number}.yml'}")
        self._documents.setdefault(path, {"version": 2}).setdefault(section, []).append(entry)

    def files(self) -> dict[str, str]:
        documents = {**self._documents, "dbt_project.yml": self.settings}
        texts = self.texts | {path: as_yaml(document) for path, document in documents.items()}
        return {path: text.replace("PACKAGE", self.name) for path, text in texts.items()}

    def add_definitions(self) -> None:
        choices = self.choices
        self.settings["model-paths"] = [self.models_folder]
        self.texts["macros/shared.sql"] = macros.SHARED
        self.texts[choices.choice(["macros/tests.sql", "tests/generic/tests.sql"])] = (
            macros.GENERIC_TESTS
        )
        for number, variants in enumerate(macros.OPTIONAL):
            if choices.chance(0.3):
                self.texts[f"macros/overrides/override_{number}.sql"] = choices.choice(variants)
        self.texts[f"{choices.choice([self.models_folder, 'macros', 'seeds'])}/docs.md"] = _DOCS
        # A manifest does not show that only a disabled node uses a docs block.
        both_blocks = "{{ doc('PACKAGE', 'shared') }} {{ doc('about_PACKAGE') }}"
        arguments = [
            choices.described("column") | {"type": "string"},
            {"name": "scale", "description": both_blocks},
        ]
        labels = choices.choice([{}, {"meta": {"a": 1}}, {"config": {"meta": {"b": 2}}}])
        self.describe(
            "macros", "macros", choices.described("cents") | labels | {"arguments": arguments}
        )
        owner = choices.choice([{"name": "Ana"}, {"email": "bo@example.com", "slack": "#data"}])
        self.describe(self.models_folder, "groups", {"name": self.group, "owner": owner})

    def add_datasets(self) -> None:
        choices = self.choices
        for _ in range(1 + self.model_count // _MODELS_PER_SOURCE):
            self._add_source()
        self._add_seed()
        self._add_function()
        rare = [self._add_versioned_model, self._add_python_model, self._add_disabled_model]
        rare += [self._add_snapshot, self._add_yaml_snapshot, self._add_seed]
        self._add_model()
        for _ in range(self.model_count - 1):
            self._add_model()
            if choices.chance(min(0.5, 8 / self.model_count)):
                choices.choice(rare)()

    def query(self) -> str:
        choices = self.choices
        parts = []
        for _ in range(choices.randint(1, 3)):
            if self.models and choices.chance(0.2):
                name = repr(choices.choice(self.models))
                parts.append(choices.choice(macros.READS_BY_NAME).replace("NAME", name))
            else:
                template = choices.choice(
                    choices.choice([macros.READS_BY_CALL[:1], macros.READS_BY_CALL])
                )
                parts.append(template.replace("CALL", choices.choice(choices.parents)))
        if choices.chance(0.1):
            parts.append(f"select {{{{ function('{choices.choice(self.functions)}') }}}}(1)")
        if choices.chance(0.2):
            parts.append(f"select {{{{ {choices.choice(choices.namespaces)}.cents('amount') }}}}")
        return "\n".join(["\nunion all\n".join(parts), *choices.some(macros.ENDINGS, 2), ""])

    def freshness(self) -> Entry:
        day, hours = {"count": 1, "period": "day"}, {"count": 6, "period": "hour"}
        thresholds = [
            None,
            {"warn_after": hours},
            {"error_after": day, "filter": "id > 0"},
            {"warn_after": None, "error_after": day},
            {"warn_after": day, "error_after": None},
        ]
        choices = self.choices
        stated = choices.some_of(0.5, freshness=thresholds, loaded_at_field=["loaded_at", None])
        labels = choices.listed_labels()
        return choices.choice([stated | labels, {"config": stated | labels}])

    def _add_source(self) -> None:
        choices = self.choices
        quoting = [{"identifier": False}, {"database": False, "column": True}, {"column": False}]
        source = choices.described(choices.name("raw")) | self.freshness()
        source |= choices.some_of(
            0.4,
            database=["lake", "{{ env_var('SHOP_DATABASE', 'lake') }}"],
            schema=["landing", "{{ var('region') }}_landing"],
            loader=["ftp"],
            quoting=quoting,
        )
        source["tables"] = []
        for _ in range(choices.randint(1, 4)):
            table = self._tested(choices.name("table")) | self.freshness()
            table |= choices.some_of(0.3, identifier=["Events"], quoting=quoting)
            source["tables"].append(table)
            if len(source["tables"]) > 1 and choices.chance(0.2):
                table["config"] = table.get("config", {}) | {"enabled": False}
            else:
                choices.parents.append(f"source('{source['name']}', '{table['name']}')")
        self.sources.append(source)
        self.describe(self._model_folder(), "sources", source)

    def _add_seed(self) -> None:
        choices = self.choices
        name, folder = choices.name("seed"), choices.choice(["seeds", "seeds/lookups"])
        self.texts[f"{folder}/{name}.csv"] = f"id,status\n1,{name}\n"
        if choices.chance(0.7):
            config = choices.node_config()
            config |= choices.some_of(0.4, column_types=[{"id": "bigint"}], delimiter=[","])
            self.describe(folder, "seeds", self._tested(name) | {"config": config})
        self._offer(name)

    def _add_function(self) -> None:
        choices = self.choices
        name = choices.name("function")
        self.texts[f"functions/{name}.sql"] = "amount * 2"
        signature = {
            "arguments": [{"name": "amount", "data_type": "integer"}],
            "returns": {"data_type": "integer"},
        }
        self.describe("functions", "functions", choices.described(name) | signature)
        self.functions.append(name)

    def _add_model(self) -> None:
        choices = self.choices
        name = choices.name(choices.choice(["stg", "int", "fct", "Dim"]))
        folder = self._model_folder()
        loading = self._loading() if self.models else {"materialized": "table"}
        called = self._config_calls(loading, choices.some_of(0.1, alias=[f"{name}_as"]))
        self.texts[f"{folder}/{name}.sql"] = called + self.query()
        if choices.chance(0.8):
            self.describe(choices.choice([folder, folder, "analyses"]), "models", self._model(name))
        self.models.append(name)
        self._offer(name)

    def _add_versioned_model(self) -> None:
        choices = self.choices
        name, folder = choices.name("versioned"), self._model_folder()
        numbers = choices.choice([[1, 2], [1, 2, 10], ["1", "2.1"], ["a", "b"], [2, 1.5]])
        choices.is_for_versions = True
        model = self._model(name) | choices.some_of(0.5, latest_version=numbers)
        choices.is_for_versions = False
        shared = [column["name"] for column in model["columns"]]
        # dbt would join a list to the letters of a single tag.
        tags = ["newer"] if isinstance(model["config"].get("tags"), list) else "newer"
        model["versions"] = []
        for number in numbers:
            meta = choices.meta()
            meta.pop("count", None)  # It may be a list, where the model's is not.
            version = {"v": number} | choices.some_of(
                0.3,
                description=["This version's own."],
                defined_in=[choices.name("elsewhere")],
                config=[{"tags": tags, "meta": meta, "materialized": "table"}],
                deprecation_date=[date(2099, 1, 1), "2099-01-01 10:00:00+02:00"],
                data_tests=[[], [{"not_null": {"column_name": "added"}}]],
                columns=[
                    [{"include": "all", "exclude": shared[:1]}, {"name": "added"}],
                    [{"include": shared[:2]}],
                    [{"name": "added", "data_tests": ["unique"]}],
                ],
            )
            model["versions"].append(version)
            stem = version.get("defined_in", f"{name}_v{number}")
            if number == model.get("latest_version") and "defined_in" not in version:
                stem = choices.choice([stem, name])
            self.texts[f"{folder}/{stem}.sql"] = self._config_calls() + self.query()
        self.describe(folder, "models", model)
        self.versions[name] = numbers
        self._offer(name)
        keyword = choices.choice(["v", "version"])
        choices.parents.append(f"ref('{name}', {keyword}={choices.choice(numbers)!r})")

    def _add_python_model(self) -> None:
        choices = self.choices
        name, folder = choices.name("python"), self._model_folder()
        config = {"materialized": choices.choice(["table", "incremental"])}
        config |= choices.some_of(0.5, tags=[["python"]], packages=[["numpy"]], meta=[{"a": 1}])
        self.texts[f"{folder}/{name}.py"] = (
            "def model(dbt, session):\n"
            f"    dbt.config({_arguments(config)})\n"
            "    limit = dbt.config.get('limit', 3)  # dbt.ref('ghost')\n"
            f"    first = dbt.{choices.choice(choices.parents)}.limit(limit)\n"
            f"    return first.union(dbt.{choices.choice(choices.parents)})\n"
        )
        if choices.chance(0.5):
            self.describe(folder, "models", self._tested(name) | {"config": choices.labels()})
        self._offer(name)

    def _add_disabled_model(self) -> None:
        choices = self.choices
        name, folder = choices.name("disabled"), self._model_folder()
        entry = self._tested(name)
        code = self.query()
        match choices.choice(["template", "YAML", "folder", "target"]):
            case "template":
                code = "{{ config(enabled=false) }} select * from {{ ref('ghost') }}"
            case "YAML":
                entry["config"] = {"enabled": False}
            case "folder":
                folder = f"{self.models_folder}/retired"
            case "target":
                code = "{{ config(enabled=target.name == 'prod') }}" + code
        self.texts[f"{folder}/{name}.sql"] = code
        self.describe(folder, "models", entry)

    def _add_snapshot(self) -> None:
        choices = self.choices
        folder = choices.choice(["snapshots", "snapshots/crm"])
        names = [choices.name("snapshot") for _ in range(choices.randint(1, 2))]
        blocks = []
        for name in names:
            code = self._config_calls(self._snapshot_config()) + self.query()
            dash = choices.choice(["", "-"])
            blocks.append(f"{{% snapshot {name} {dash}%}}\n{code}\n{{%{dash} endsnapshot %}}\n")
            if choices.chance(0.5):
                self.describe(
                    folder, "snapshots", self._tested(name) | {"config": choices.labels()}
                )
        self.texts[f"{folder}/{choices.name('history')}.sql"] = "\n".join(blocks)
        self._offer(names[0])

    def _add_yaml_snapshot(self) -> None:
        choices = self.choices
        name = choices.name("snapshot")
        entry = self._tested(name) | {"relation": choices.choice(choices.parents)}
        entry["config"] = choices.node_config() | self._snapshot_config()
        folder = choices.choice(["snapshots", "snapshots/crm", self._model_folder()])
        self.describe(folder, "snapshots", entry)
        self._offer(name)

    def _snapshot_config(self) -> Entry:
        choices = self.choices
        strategies = [
            {"strategy": "timestamp", "updated_at": "loaded_at", "unique_key": "id"},
            {"strategy": "check", "check_cols": "all", "unique_key": ["id", "status"]},
        ]
        return choices.choice(strategies) | choices.some_of(
            0.3,
            target_schema=["history"],
            target_database=["archive"],
            hard_deletes=["new_record"],
            snapshot_meta_column_names=[{"dbt_valid_to": "ended"}],
        )

    def _loading(self) -> Entry:
        incremental = {"materialized": "incremental", "on_schema_change": "fail"}
        batches = {"event_time": "loaded_at", "begin": "2024-01-01", "batch_size": "day"}
        return self.choices.choice(
            [
                {},
                {},
                {"materialized": "table"},
                {"materialized": "ephemeral"},
                incremental | {"unique_key": "id", "incremental_strategy": "delete+insert"},
                incremental | {"incremental_strategy": "microbatch"} | batches,
                incremental,
            ]
        )

    def _config_calls(self, *configs: Entry) -> str:
        choices = self.choices
        literal = [
            {"tags": "called"},
            {"tags": ["daily", "called"], "meta": {"owner": "Cy", "called": True}},
            {"grants": {"+select": ["di"]}},
            {"grants": {"select": "ed"}},
            {"docs": {"node_color": "blue"}},
            {"post_hook": f"select * from {{{{ {choices.choice(choices.parents)} }}}}"},
            {"pre_hook": ["select 3"], "schema": "called"},
        ]
        calls = [config for config in (*configs, *choices.some(literal, 2)) if config]
        return "".join(f"{{{{ config({_arguments(config)}) }}}}\n" for config in calls)

    def _model(self, name: str) -> Entry:
        choices = self.choices
        model = self._tested(name) | choices.some_of(0.1, deprecation_date=[date(2099, 1, 1)])
        config = choices.node_config()
        properties = choices.some_of(0.2, group=[self.group], access=["protected"])
        if "meta" not in config:
            properties |= choices.some_of(0.3, meta=[choices.meta()])
        choices.choice([model, config]).update(properties)
        if choices.chance(0.2):
            config = {_MERGE: self._shared_config} | config
            model.pop("meta", None)
        if model["columns"] and choices.chance(0.25):
            config["contract"] = {"enforced": True}
            key = {"type": "foreign_key", "to": choices.choice(choices.parents)}
            key["to_columns"] = ["id"]
            model["columns"][0]["constraints"] = [choices.choice([{"type": "not_null"}, key])]
            primary_key = {"type": "primary_key", "columns": list(COLUMNS[:2])}
            model["constraints"] = [choices.choice([primary_key, key | {"columns": ["id"]}])]
        return model | {"config": config}

    def _tested(self, name: str) -> Entry:
        choices = self.choices
        return choices.described(name) | {"columns": choices.columns()} | choices.table_tests()

    def _model_folder(self) -> str:
        return posixpath.normpath(f"{self.models_folder}/{self.choices.choice(_MODEL_FOLDERS)}")

    def _offer(self, name: str) -> None:
        """Let later nodes read this one."""
        calls = [f"ref('{name}')", f'ref("{name}")', f"ref('{self.name}', '{name}')"]
        self.choices.parents.append(self.choices.choice(calls))


def as_yaml(document: Any) -> str:
    """A value that occurs twice is written once, with an anchor."""
    text = yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
    return text.replace(f"{_MERGE}:", "<<:")


def _arguments(config: Entry) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in config.items())
