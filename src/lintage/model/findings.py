"""A finding: one violation of one rule, wherever it is shown."""

from msgspec import Struct

from lintage.model.project import Project
from lintage.model.severity import Severity
from lintage.model.subjects import Subject, normalize_name


class FindingId(
    Struct, frozen=True, order=True, omit_defaults=True, forbid_unknown_fields=True, gc=False
):
    """What makes two findings the same one. Wording, place and a column's letter case do not."""

    subject: str
    rule: str
    column: str = ""
    key: str = ""


def finding_id(subject: str, rule: str, column: str | None, key: str | None) -> FindingId:
    return FindingId(subject, rule, normalize_name(column) if column else "", key or "")


class Finding(Struct, gc=False):
    """`file` starts from the project's folder. `accepted` is whether the baseline holds it."""

    subject: Subject | Project
    rule: str
    severity: Severity
    message: str
    column: str | None = None
    key: str | None = None
    file: str | None = None
    line: int | None = None
    accepted: bool = False

    @property
    def identity(self) -> FindingId:
        return finding_id(self.subject.unique_id, self.rule, self.column, self.key)

    @property
    def family(self) -> str:
        return self.rule.partition(".")[0]
