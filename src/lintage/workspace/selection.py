"""What a command was asked to work on: by selectors, by what has changed, or both."""

from lintage.errors import LintageError
from lintage.model import Project, Resource, Subject


def selection(
    project: Project,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    selector: str | None,
    changed_since: str | None = None,
) -> set[Subject] | None:
    """What the selectors pick among the judged subjects; None where none was given."""
    if changed_since is not None:
        from lintage.platforms.since import changed_since as changes

        changed, picked = (
            changes(project, changed_since),
            selection(project, select, exclude, selector),
        )
        changed = changed if picked is None else changed & picked
        count = sum(isinstance(it, Resource) for it in changed)
        said = f"{count:,} resource{'s' * (count > 1)} changed" if count else "No resource changed"
        project.notes.append(f"{said} since {changed_since}.")
        return changed
    if not (select or exclude or selector is not None):
        return None
    from lintage.model.selection import select as pick

    picked = pick(project, select, exclude, selector)
    if not picked:
        raise LintageError("the selectors, taken together, name nothing.")
    packages = {subject.package_name for subject in picked}
    if not packages & project.packages:
        options = " ".join(f"--package {name}" for name in sorted(packages))
        raise LintageError(f"all that is selected is in packages. To judge it, add {options}")
    return picked
