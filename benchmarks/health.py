"""`lintage health` on a large elevata repository, and on deep and dense graphs."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.harness import SCRATCH, SHARED, Command, print_goal, print_race, program, race
from lintage.platforms.elevata import tables

_FETCH = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1])
print("rows", sum(map(len, [connection.execute(query).fetchall() for query in sys.argv[2:]])))
"""


def health(path: Path) -> Command:
    return Command([program("lintage"), "health", path, "-f", "json"], '"totals"')


def main() -> None:
    path = _repository(2_000, 25)
    kinds = [it for it in vars(tables).values() if isinstance(getattr(it, "table", None), str)]
    kinds.remove(tables.JsonPath)  # Read only from repositories with no history table.
    queries = [f"select {', '.join(it.__struct_fields__)} from {it.table}" for it in kinds]
    bare = Command([program("lintage", "python"), "-c", _FETCH, path, *queries], "rows")
    times = race({"lintage": health(path), "bare fetch": bare}, rounds=11)
    print_race("health, 2,000 elevata datasets of 25 columns", times)
    ratio = times["lintage"].seconds / times["bare fetch"].seconds
    print_goal("times the bare fetch", ratio, at_most=2.5)

    for shape, sizes in (
        ("chain", [(2_500, 1), (10_000, 1)]),
        ("dense", [(5_000, 10), (5_000, 40)]),
    ):
        commands = {f"{n:,} by {inputs} inputs": health(_graph(n, inputs)) for n, inputs in sizes}
        times = race(commands, rounds=3)
        print_race(f"health, a {shape} graph in a datasets file", times)
        small, large = times.values()
        print_goal("growth in time for 4x the edges", large.seconds / small.seconds, at_most=4.4)


def _graph(models: int, inputs: int) -> Path:
    """Dimensions whose keys are all inherited. Each reads the one before, and others at random."""
    chance = random.Random(1)
    lines = ["models:", "- {name: m0, layer: bizcore, role: dimension, business_key: id}"]
    for at in range(1, models):
        read = {at - 1, *chance.sample(range(at - 1), min(inputs - 1, at - 1))}
        lines.append(
            f"- {{name: m{at}, layer: bizcore, role: dimension,"
            f" inputs: [m{', m'.join(map(str, read))}],"
            f" columns: [{{name: id, parents: m{at - 1}.id}}]}}"
        )
    path = SCRATCH / f"graph-{models}-{inputs}.yml"
    path.write_text("\n".join(lines))
    return path


def _repository(datasets: int, columns: int) -> Path:
    """The healthy repository, with chains of five more datasets, one in each layer."""
    SCRATCH.mkdir(exist_ok=True)
    path = Path(shutil.copyfile(SHARED / "elevata" / "healthy.sqlite3", SCRATCH / "elevata.db"))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.row_factory = sqlite3.Row

        def add(table: str, like: int, **changes: object) -> int:
            row = dict(connection.execute(f"select * from {table} where id = {like}").fetchone())
            row |= {"id": None, **changes}
            marks = ", ".join("?" * len(row))
            return (
                connection.execute(
                    f"insert into {table} values ({marks})", [*row.values()]
                ).lastrowid
                or 0
            )

        above, fed = 0, {}
        for number in range(datasets):
            like = (1, 8, 16, 33, 37)[number % 5]  # One existing dataset of each layer.
            dataset = add("target_dataset", like, target_dataset_name=f"d{number}")
            upstream = (
                {"source_dataset_id": None, "upstream_target_dataset_id": above}
                if number % 5
                else {}
            )
            add("target_dataset_input", 1, target_dataset_id=dataset, role="primary", **upstream)
            for at in range(columns):
                column = add(
                    "target_column",
                    1,
                    target_dataset_id=dataset,
                    target_column_name=f"column_{at}",
                    ordinal_position=at,
                    system_role="" if at else "business_key",
                )
                feed = (
                    {"source_column_id": None, "upstream_target_column_id": fed[at]}
                    if upstream
                    else {}
                )
                add("target_column_input", 1, target_column_id=column, **feed)
                fed[at] = column
            above = dataset
    return path
