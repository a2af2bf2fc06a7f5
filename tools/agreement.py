"""Compares a project read from its files with dbt's manifest of it.

python -m tools.agreement FOLDER MANIFEST
"""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from lintage import Dataset, Finding, Macro, Project, Subject, Test, findings_of, lint_project
from lintage import load_project as load
from lintage.settings.definition import Settings

# What rules read of a subject's record, beyond its own fields.
_RECORD_FIELDS = ("loaded_at_field", "time_spine")
_NOT_COMPARED = {"origin", "dataset", "children", "lineage"}
_EXAMPLES_SHOWN = 3


class Difference(msgspec.Struct):
    unique_id: str
    field: str
    from_files: object
    from_manifest: object


def differences(files: Project, manifest: Project) -> Iterator[Difference]:
    for unique_id in sorted(files.subjects.keys() | manifest.subjects.keys()):
        ours, theirs = files.subjects.get(unique_id), manifest.subjects.get(unique_id)
        if ours is None or theirs is None:
            yield Difference(unique_id, "exists", ours is not None, theirs is not None)
            continue
        our_fields, their_fields = _fields(ours), _fields(theirs)
        for field in our_fields.keys() | their_fields.keys():
            if our_fields.get(field) != their_fields.get(field):
                yield Difference(unique_id, field, our_fields.get(field), their_fields.get(field))


def findings(path: str) -> Counter[tuple[str, str, str]]:
    """What every rule finds that needs no SQL."""
    found: list[Finding] = findings_of(lint_project(path, preset="strict", baseline=False))
    return Counter((item.subject.unique_id, item.rule, item.message) for item in found)


def _fields(subject: Subject) -> dict[str, Any]:
    fields = {
        name: _comparable(name, getattr(subject, name))
        for name in subject.__struct_fields__
        if name not in _NOT_COMPARED
    }
    record = subject.raw
    fields |= {name: _comparable(name, record.get(name)) for name in _RECORD_FIELDS}
    if isinstance(subject, Dataset | Test):
        # An adapter adds settings of its own, which are all unset.
        config = {key: value for key, value in subject.config.items() if _is_set(value)}
        fields |= {f"config.{key}": _comparable(key, value) for key, value in config.items()}
    if isinstance(subject, Dataset):
        fields["unrendered_config"] = subject.origin.stated_config(subject.unique_id)
        fields["refs"] = {(ref["name"], ref["package"]) for ref in record.get("refs") or ()}
        fields["checksum"] = record.get("checksum") if subject.resource_type == "seed" else None
    if isinstance(subject, Macro):
        del fields["fqn"]
    return fields


def _is_set(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_is_set, value.values()))
    return value is not None and value != []


def _comparable(name: str, value: Any) -> Any:
    """The value as plain data. Subjects are named, and lists with no fixed order become sets."""
    if isinstance(value, Subject):
        return value.unique_id
    if isinstance(value, msgspec.Struct):
        names = set(value.__struct_fields__) - _NOT_COMPARED - {"stated_config"}
        return {field: _comparable(field, getattr(value, field)) for field in names}
    if isinstance(value, dict):
        return {key: _comparable(key, item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        items = [_comparable("", item) for item in value]
        is_unordered = name in ("tags", "tests", "all_tests", "referring_tests", "parents")
        return sorted(set(map(str, items))) if is_unordered else items
    return value


def main(folder: str, manifest_path: str) -> int:
    files, manifest = load(folder, settings=Settings()), load(manifest_path, settings=Settings())
    by_field: dict[str, list[Difference]] = {}
    for difference in differences(files, manifest):
        kind = difference.unique_id.partition(".")[0]
        by_field.setdefault(f"{kind} {difference.field}", []).append(difference)
    for field, listed in by_field.items():
        print(f"{field}: {len(listed)}")
        for difference in listed[:_EXAMPLES_SHOWN]:
            print(f"  {difference.unique_id}")
            print(f"    files:    {difference.from_files!r:.300}")
            print(f"    manifest: {difference.from_manifest!r:.300}")
    for trouble in (*files.mistakes, *files.failures, *files.notes):
        print(trouble)

    total = len(files.subjects.keys() | manifest.subjects.keys())
    differing = len({item.unique_id for listed in by_field.values() for item in listed})
    print(f"{total - differing:,} of {total:,} nodes agree in every field.")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
