"""The things that a file of code or data defines: models, seeds, snapshots, tests and the like."""

from msgspec import Struct

from lintage.platforms.dbt.parsing.listing import File
from lintage.platforms.dbt.parsing.records import Patch


class Query(Struct, gc=False, eq=False):
    """One node that is yet to be read. A seed is a query with no code."""

    kind: str
    name: str
    file: File
    code: str
    # The line of the file at which the code starts.
    line: int
    # Its YAML entry, and the file that holds that.
    patch: Patch | None = None
    patch_file: File | None = None

    @property
    def is_python(self) -> bool:
        return self.file.path.lower().endswith(".py")

    @property
    def fqn(self) -> list[str]:
        if self.file.kind == "snapshot":
            return self.file.fqn(self.file.stem, self.name)
        package, *rest = self.file.fqn(self.name)
        own_folder = {"analysis": ["analysis"], "operation": ["hooks"]}.get(self.kind, [])
        return [package, *own_folder, *rest]
