"""The earlier state that a project is compared with, which may be broken or absent."""

from msgspec.structs import replace

from lintage.errors import LintageError
from lintage.model import Project
from lintage.platforms.commit import CommitReader
from lintage.settings.definition import Settings


def read_base(reader: CommitReader, settings: Settings, notes: list[str]) -> Project | None:
    """A commit's project, with no conventions applied. What to say of it joins `notes`.

    It is None where the commit has none that can be read, which must not block a later branch.
    """
    if not reader.has_project:
        notes.append(f"The project is not in {reader.commit.ref}, so all of it counts as new.")
        return None
    try:
        known = reader.package_names(settings)
        packages = tuple(name for name in settings.packages if name in known)
        project = reader.read(replace(settings, packages=packages))
    except LintageError as error:
        # One that lies elsewhere, as in the profile, is no fault of that commit.
        if not str(error).startswith(f"{reader.commit.ref}:"):
            raise
        notes.append(f"{reader.commit.ref} cannot be read, so everything counts as new: {error}")
        return None
    notes += reader.copy.notes
    return project
