"""dbt's selector language, evaluated on the common model."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from lintage.errors import LintageError
from lintage.model import Project, Subject
from lintage.model.selection.definitions import Definitions
from lintage.model.selection.expressions import union
from lintage.model.selection.methods import match
from lintage.model.selection.terms import parse_term


def select(
    project: Project,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    selector: str | None = None,
) -> set[Subject]:
    """Pick subjects as `dbt ls` does, except that a term that names nothing is an error."""
    include = list(include)
    if selector is not None:
        if include:
            raise LintageError("give --select or --selector, not both.")
        picked = Definitions(project).named(selector)
    else:
        picked = union(project, include) if include else set(project.subjects.values())
    return picked - union(project, exclude)


def select_judged(
    project: Project, include: Iterable[str], exclude: Iterable[str], selector: str | None = None
) -> set[Subject]:
    """`select` for a command, which must be left with something that it judges."""
    picked = select(project, include, exclude, selector)
    if not picked:
        raise LintageError("the selectors, taken together, name nothing.")
    packages = {subject.package_name for subject in picked}
    if not packages & project.packages:
        options = " ".join(f"--package {name}" for name in sorted(packages))
        raise LintageError(f"all that is selected is in packages. To judge it, add {options}")
    return picked


def selector_for(project: Project, reference: str) -> str:
    """The plainest selector for the subject with this id. Anything else is taken for a selector."""
    if (subject := project.subjects.get(reference)) is None:
        return reference
    name = subject.display_name
    if re.fullmatch(r"[\w.]+", name) and match(project, parse_term(name)) == [subject]:
        return name
    return f"id:{quote(reference, safe='')}"


class Picks(dict[tuple[str, ...], set[Subject]]):
    """What selectors in a rule's settings pick, each worked out once: `project.derived(Picks)`."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def __missing__(self, selectors: tuple[str, ...]) -> set[Subject]:
        return self.setdefault(selectors, select(self._project, selectors))
