"""lintage lineage"""

from argparse import Namespace

from lintage.cli import console, options
from lintage.errors import LintageError, describe_unknown
from lintage.lineage import formats
from lintage.model import Dataset, Project
from lintage.workspace.selection import Selection
from lintage.workspace.workspace import Workspace

_DIRECTIONS = ("upstream", "downstream")


def add_arguments(parser: options.Parser) -> None:
    options.add_path(parser)
    options.add_selection(parser)
    parser.add_argument("--column", action=options.Once, metavar="NAME", help="follow this column")
    for direction in _DIRECTIONS:
        parser.add_argument(f"--{direction}", action="store_true", help=f"follow it {direction}")
    options.add_format(parser, ("tree", "json", "mermaid"))


def run(arguments: Namespace) -> int:
    progress, format = console.progress("Tracing model"), arguments.format or "tree"
    workspace = Workspace(arguments.path, progress=progress, **options.input_options(arguments))
    project = workspace.project
    picked = workspace.select(Selection.of(**options.selection(arguments)), [])
    workspace.trace()
    starts = [it for it in project.datasets if picked is None or it in picked]
    if not starts:
        raise LintageError("nothing to trace: no dataset was selected.")
    if arguments.column:
        starts = _having(project, starts, arguments.column)
    elif picked is None and format == "tree":
        console.show(formats.summary(project))
        return 0

    # JSON of whole datasets holds just those selected, unless a direction is asked for.
    usual = () if format == "json" and not arguments.column else _DIRECTIONS
    directions = [it for it in _DIRECTIONS if getattr(arguments, it)] or usual
    walk = formats.Walk(project, starts, arguments.column, directions)
    if format == "tree":
        console.show(formats.tree(walk, console.style()))
        return 0
    console.show(formats.json(walk) if format == "json" else [formats.mermaid(walk).encode()])
    for note in project.notes:
        console.note(note)
    return 0


def _having(project: Project, datasets: list[Dataset], column: str) -> list[Dataset]:
    """A column of a table that is not known may still be named by those that read it."""
    names: dict[str, set[str]] = {it.unique_id: set() for it in datasets}
    for subject in project.subjects.values():
        if isinstance(subject, Dataset) and (lineage := subject.lineage):
            own = ((subject.unique_id, it.name) for it in lineage.columns)
            for unique_id, name in (*own, *lineage.reads):
                if unique_id in names:
                    names[unique_id].add(name.lower())
    if found := [it for it in datasets if column.lower() in names[it.unique_id]]:
        return found
    raise LintageError(describe_unknown("column", column, set().union(*names.values())))
