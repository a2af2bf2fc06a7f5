"""The baseline: findings that a team has accepted, so that only new ones fail."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import MB, json_fault, line_number, read_text
from lintage.lint.results import Evaluation
from lintage.lint.rule import RuleDefinition
from lintage.model import Dataset, Project, normalize_name
from lintage.model.findings import FindingId, finding_id

VERSION = 1
MAX_BYTES = 512 * MB

_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class _Header(Struct):
    version: int


class _File(_Header, forbid_unknown_fields=True):
    findings: list[FindingId | None]
    catalog: bool = False


class Baseline(Struct):
    """An entry is held once for each finding that has its identity.

    `catalog` is whether a catalog, or --sql, gave some of its findings.
    """

    path: str
    entries: Counter[FindingId]
    catalog: bool = False

    def match(self, evaluations: Iterable[Evaluation]) -> Counter[FindingId]:
        """Note each evaluation's `new` findings. Gives the entries that no finding matched."""
        left = dict(self.entries)
        for each in evaluations:
            each.new, subject = {}, each.subject.unique_id
            for rule, result in each.results.items():
                for it in result.findings:
                    entry = finding_id(subject, rule, it.column, it.key)
                    if not (count := left.pop(entry, 0)):
                        each.new.setdefault(rule, []).append(it)
                    elif count > 1:
                        left[entry] = count - 1
        return Counter(left)

    def fixed(
        self,
        unmatched: Counter[FindingId],
        project: Project,
        rules: Sequence[RuleDefinition],
        evaluations: Iterable[Evaluation],
        whole: bool,
    ) -> Counter[FindingId]:
        """Those of `unmatched` that this run looked for. Of the rest, it knows nothing."""
        ran = {rule.name for rule in rules}
        judged = {each.subject.unique_id for each in evaluations}

        def looked_for(entry: FindingId) -> bool:
            subject = project.subjects.get(entry.subject)
            if subject is None:
                # It is gone, or is the project, or is a macro of a package that was not read.
                kind, package, *_ = f"{entry.subject}.".split(".")
                if kind == "project":
                    return whole and entry.rule in ran
                return whole and (kind != "macro" or package in project.packages)
            if self.catalog and entry.column and isinstance(subject, Dataset):
                declared = any(normalize_name(it.name) == entry.column for it in subject.columns)
                if not declared and not subject.lineage and subject.catalog_columns is None:
                    return False
            in_scope = entry.subject in judged or (
                whole and subject.package_name in project.packages
            )
            return in_scope and entry.rule in ran

        return Counter({entry: count for entry, count in unmatched.items() if looked_for(entry)})

    def encoded(self) -> bytes:
        """Every finding's line ends in a comma, so any can be added or removed by itself."""
        lines = (_line(entry) for entry in sorted(self.entries.elements()))
        head = (
            f'{{\n"version": {VERSION},\n"catalog": {str(self.catalog).lower()},\n"findings": [\n'
        )
        return b"".join([head.encode(), *lines, b"null]\n}\n"])


def new_entries(evaluations: Iterable[Evaluation]) -> Iterator[FindingId]:
    for each in evaluations:
        for rule, findings in (each.new or {}).items():
            for it in findings:
                yield finding_id(each.subject.unique_id, rule, it.column, it.key)


def read_baseline(path: str, *, resolve_conflicts: bool = False) -> Baseline:
    """Resolving a merge conflict keeps both sides. Pruning then drops what either had fixed."""
    text = read_text(path, MAX_BYTES)
    if (conflict := text.find("\n<<<<<<<")) >= 0:
        if not resolve_conflicts:
            raise LintageError(
                f"{path}: line {line_number(text, conflict + 1)}: it has a merge conflict. "
                "`lintage baseline prune` mends it."
            )
        text = "\n".join(it for it in text.split("\n") if not it.startswith(_CONFLICT_MARKS))
    try:
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        _refuse_newer(path, text)
        raise LintageError(f"{path}: not a valid baseline: {json_fault(error, text)}.") from error
    if file.version > VERSION:
        _refuse_newer(path, text)
    return Baseline(path, Counter(filter(None, file.findings)), file.catalog)


def _refuse_newer(path: str, text: str) -> None:
    try:
        version = msgspec.json.decode(text, type=_Header).version
    except (msgspec.DecodeError, RecursionError):
        return
    if version > VERSION:
        raise LintageError(
            f"{path}: the file is version {version}, and this Lintage knows up to {VERSION}. "
            "Upgrade Lintage."
        )


def _line(entry: FindingId) -> bytes:
    return msgspec.json.format(msgspec.json.encode(entry), indent=0) + b",\n"
