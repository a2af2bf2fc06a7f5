"""lintage lineage"""

from argparse import Namespace
from collections.abc import Sequence

from lintage.cli import console, options
from lintage.errors import LintageError, describe_unknown
from lintage.lineage import formats
from lintage.model import Dataset, Project
from lintage.workspace.selection import Selection
from lintage.workspace.workspace import Workspace

_DIRECTIONS = ("upstream", "downstream")


def add_arguments(parser: options.Parser) -> None:
    options.add_input(parser)
    options.add_selection(parser)
    help = "follow this column instead of whole datasets"
    parser.add_argument("--column", action=options.Once, metavar="NAME", help=help)
    parser.add_argument("--upstream", action="store_true", help="show where it comes from")
    parser.add_argument("--downstream", action="store_true", help="show what uses it")
    options.add_format(parser, ("tree", "json", "mermaid", "sql"))


def run(arguments: Namespace) -> int:
    format = arguments.format or "tree"
    if format == "sql" and (arguments.column or arguments.upstream or arguments.downstream):
        raise LintageError(
            "-f sql prints whole models, and follows nothing. Choose them with -s, as in -s +NAME."
        )
    progress = console.progress("Tracing model")
    workspace = Workspace(arguments.path, progress=progress, **options.input_options(arguments))
    project = workspace.project
    selected = workspace.select(Selection.of(**options.selection(arguments)), [])
    # A column may be known only from the queries that read it.
    steps_down = 1 if arguments.column else 0
    workspace.trace(selected, None if "downstream" in _directions(arguments) else steps_down)
    starts = [dataset for dataset in project.datasets if selected is None or dataset in selected]
    if not starts:
        raise LintageError("nothing to trace: no dataset was selected.")
    if format == "sql":
        console.show(_sql(workspace, starts))
        return 0
    if arguments.column:
        starts = _datasets_with_column(project, starts, arguments.column)
    elif selected is None and format == "tree":
        places = workspace.reader.places(project, None)
        console.show(formats.summary(project, places.of_code))
        return 0

    walk = formats.Walk(project, starts, arguments.column, _directions(arguments))
    if format == "tree":
        console.show(formats.tree(walk, console.style()))
        return 0
    console.show(formats.json(walk) if format == "json" else [formats.mermaid(walk).encode()])
    for note in project.notes:
        console.note(note)
    return 0


def _sql(workspace: Workspace, datasets: list[Dataset]) -> str:
    reader, project = workspace.reader.as_read(workspace.project)
    queries = reader.shown_sql(project, datasets)
    if not queries:
        reason = datasets[0].lineage.reason if datasets[0].lineage else None
        cause = f"{datasets[0].display_name}: {reason or 'it has no query'}"
        raise LintageError(f"no selected dataset has SQL to show ({cause}).")
    return formats.sql(datasets, queries)


def _directions(arguments: Namespace) -> Sequence[str]:
    if chosen := [direction for direction in _DIRECTIONS if getattr(arguments, direction)]:
        return chosen
    # JSON of whole datasets, like SQL, holds just those selected, unless a direction is asked for.
    if arguments.format in ("json", "sql") and not arguments.column:
        return ()
    return _DIRECTIONS


def _datasets_with_column(project: Project, datasets: list[Dataset], column: str) -> list[Dataset]:
    """Those of `datasets` that have the column. It is an error if none has."""
    columns: dict[str, set[str]] = {dataset.unique_id: set() for dataset in datasets}
    for subject in project.subjects.values():
        if not (isinstance(subject, Dataset) and subject.lineage):
            continue
        if subject.unique_id in columns:
            names = (traced.name.lower() for traced in subject.lineage.columns)
            columns[subject.unique_id].update(names)
        # Even if a table's columns are unknown, the queries that read it name some of them.
        for unique_id, name in subject.lineage.reads:
            if unique_id in columns:
                columns[unique_id].add(name.lower())
    found = [dataset for dataset in datasets if column.lower() in columns[dataset.unique_id]]
    if not found:
        raise LintageError(describe_unknown("column", column, set().union(*columns.values())))
    return found
