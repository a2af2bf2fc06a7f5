"""dbt projects of awkward shapes, as files alone. Each grows in step with its `size`."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from benchmarks.harness import SCRATCH

_MODELS_PER_FILE = 50
_PROFILE = "shaped: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb}}}"
_CUSTOM_TEST = """
{% test not_empty(model, column_name) %}
select * from {{ model }} where {{ column_name }} = ''
{% endtest %}
"""


@dataclass
class Table:
    """One with no `reads` is a source."""

    name: str
    columns: int = 6
    reads: Sequence["Table"] = field(default=(), repr=False)
    tests_per_column: int = 0
    steps: int = 0

    @property
    def reference(self) -> str:
        call = f"ref('{self.name}')" if self.reads else f"source('raw', '{self.name}')"
        return f"{{{{ {call} }}}}"

    @property
    def names(self) -> list[str]:
        return [f"c{at}" for at in range(self.columns)]


def _wide(size: int) -> Iterator[Table]:
    for at in range(10 * size):
        yield (source := Table(f"s{at}", 2_000))
        yield (staged := Table(f"stg_{at}", 2_000, [source]))
        yield Table(f"m{at}", 2_000, [staged])


def _deep(size: int) -> Iterator[Table]:
    yield (last := Table("s"))
    for at in range(2_500 * size):
        yield (last := Table(f"m{at}", reads=[last]))


def _dense(size: int) -> Iterator[Table]:
    yield from (layer := [Table(f"s{at}") for at in range(40)])
    for depth in range(15 * size):
        yield from (layer := [Table(f"m{depth}_{at}", reads=layer) for at in range(40)])


def _test_heavy(size: int) -> Iterator[Table]:
    yield (source := Table("s", 25))
    yield from (Table(f"m{at}", 25, [source], tests_per_column=4) for at in range(150 * size))


def _source_heavy(size: int) -> Iterator[Table]:
    yield from (sources := [Table(f"s{at}") for at in range(10_000 * size)])
    yield from (Table(f"m{at}", reads=[it]) for at, it in enumerate(sources[::50]))


def _long_sql(size: int) -> Iterator[Table]:
    yield (source := Table("s", 20))
    yield from (Table(f"m{at}", 20, [source], steps=100 * size) for at in range(20))


SHAPES: dict[str, Callable[[int], Iterator[Table]]] = {
    "wide": _wide,
    "deep": _deep,
    "dense": _dense,
    "test-heavy": _test_heavy,
    "source-heavy": _source_heavy,
    "long SQL": _long_sql,
}


def shaped_project(shape: str, size: int = 1) -> Path:
    folder = SCRATCH / f"{shape.replace(' ', '-')}-{size}"
    if (folder / "profiles.yml").exists():
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("models", "macros"):
        (folder / name).mkdir(parents=True)
    (folder / "dbt_project.yml").write_text("name: shaped\nprofile: shaped\n")
    (folder / "macros" / "tests.sql").write_text(_CUSTOM_TEST)
    tables = list(SHAPES[shape](size))
    for start in range(0, len(tables), _MODELS_PER_FILE):
        properties = _properties(tables[start : start + _MODELS_PER_FILE])
        (folder / f"models/_{start}.yml").write_text(yaml.dump(properties, Dumper=yaml.CSafeDumper))
    for table in tables:
        if table.reads:
            (folder / f"models/{table.name}.sql").write_text(_query(table))
    # Last, since it shows that the project is complete.
    (folder / "profiles.yml").write_text(_PROFILE)
    return folder


def _properties(tables: Sequence[Table]) -> dict[str, Any]:
    properties: dict[str, Any] = {"models": [_entry(table) for table in tables if table.reads]}
    if sources := [_entry(table) for table in tables if not table.reads]:
        properties["sources"] = [{"name": "raw", "tables": sources}]
    return properties


def _entry(table: Table) -> dict[str, Any]:
    owner = f"team {len(table.name) + ord(table.name[-1]) % 8}"
    columns = [_column(table, position) for position in range(table.columns)]
    return {"name": table.name, "config": {"meta": {"owner": owner}}, "columns": columns}


def _column(table: Table, position: int) -> dict[str, Any]:
    column: dict[str, Any] = {"name": f"c{position}"}
    if position % 2:
        column["description"] = f"What c{position} holds."
    if table.tests_per_column:
        accepted = {"accepted_values": {"arguments": {"values": [1, 2]}}}
        tests = ["unique", "not_null", accepted, "not_empty"]
        column["data_tests"] = tests[: table.tests_per_column]
    return column


def _query(table: Table) -> str:
    listed = ",\n    ".join(table.names)
    body = "\nunion all\n".join(f"select {listed}\nfrom {it.reference}" for it in table.reads)
    steps = "".join(
        f",\nt{at + 1} as (select {listed} from t{at} where c0 > {at})" for at in range(table.steps)
    )
    return f"with t0 as ({body}){steps}\nselect * from t{table.steps}" if steps else body
