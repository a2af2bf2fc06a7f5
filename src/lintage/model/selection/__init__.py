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
    elif include:
        picked = union(project, include)
    else:
        picked = set(project.subjects.values())
    return picked - union(project, exclude)


def select_judged(
    project: Project, include: Iterable[str], exclude: Iterable[str], selector: str | None = None
) -> set[Subject]:
    """Pick subjects for a command. It is an error if that leaves nothing to judge."""
    picked = select(project, include, exclude, selector)
    if not picked:
        raise LintageError("the selectors, taken together, name nothing.")
    packages = {subject.package_name for subject in picked}
    if not packages & project.packages:
        options = " ".join(f"--package {name}" for name in sorted(packages))
        raise LintageError(f"everything selected is in other packages. To judge it, add {options}")
    return picked


def selector_for(project: Project, reference: str) -> str:
    """The plainest selector for the subject with this id.

    A reference that is no id is taken to be a selector already, and comes back unchanged.
    """
    subject = project.subjects.get(reference)
    if subject is None:
        return reference
    name = subject.display_name
    if re.fullmatch(r"[\w.]+", name) and match(project, parse_term(name)) == [subject]:
        return name
    return f"id:{quote(reference, safe='')}"


class Picks(dict[tuple[str, ...], set[Subject]]):
    """A cache of what the selectors in rules' settings pick. Use `project.derived(Picks)`."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def __missing__(self, selectors: tuple[str, ...]) -> set[Subject]:
        return self.setdefault(selectors, select(self._project, selectors))
