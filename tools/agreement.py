"""Compares a project read from its files with dbt's manifest of it.

python -m tools.agreement FOLDER MANIFEST [--target NAME] [--vars YAML] [--package NAME]
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from lintage import (
    Dataset,
    Exposure,
    Finding,
    Macro,
    Project,
    Subject,
    Test,
    UnitTest,
    findings_of,
    lint_project,
)
from lintage.model.jinja import is_called_by_dbt
from lintage.settings.definition import Settings

# dbt's notes to itself, in the config of a Python model.
_BOOKKEEPING = {"config_keys_used", "config_keys_defaults", "meta_keys_used", "meta_keys_defaults"}
_NOT_COMPARED = {"origin", "dataset", "children", "lineage"}
_EXAMPLES_SHOWN = 3
# Stands in place of an id, for what belongs to no node.
_PROJECT = "project"


class Difference(msgspec.Struct):
    unique_id: str
    field: str
    from_files: object
    from_manifest: object


class Comparison(msgspec.Struct):
    node_count: int
    finding_count: int
    in_nodes: list[Difference]
    in_project: list[Difference]
    in_findings: list[Difference]
    # The mistakes and failures of either reading. A project that dbt parses should have none.
    troubles: list[object]

    @property
    def differences(self) -> list[Difference]:
        return self.in_nodes + self.in_project + self.in_findings


def compare(folder: str, manifest_path: str, **options: Any) -> Comparison:
    """`options` are those of `lint_project`."""
    files, manifest = (
        lint_project(path, settings=Settings(), preset="strict", baseline=False, **options)
        for path in (folder, manifest_path)
    )
    ours, theirs = files.project, manifest.project
    our_findings, their_findings = findings_of(files), findings_of(manifest)
    return Comparison(
        len(ours.subjects.keys() | theirs.subjects.keys()),
        len(their_findings),
        list(_node_differences(ours, theirs)),
        list(_project_differences(ours, theirs)),
        list(_finding_differences(our_findings, their_findings)),
        [*ours.mistakes, *files.errors, *manifest.errors],
    )


def _node_differences(files: Project, manifest: Project) -> Iterator[Difference]:
    for unique_id in sorted(files.subjects.keys() | manifest.subjects.keys()):
        ours, theirs = files.subjects.get(unique_id), manifest.subjects.get(unique_id)
        if ours is None or theirs is None:
            yield Difference(unique_id, "exists", ours is not None, theirs is not None)
            continue
        our_fields, their_fields = _fields(ours), _fields(theirs)
        for field in our_fields.keys() | their_fields.keys():
            if our_fields.get(field) != their_fields.get(field):
                yield Difference(unique_id, field, our_fields.get(field), their_fields.get(field))


def _project_differences(files: Project, manifest: Project) -> Iterator[Difference]:
    """Each side of a difference holds only what the other lacks."""
    theirs = _project_fields(manifest)
    for field, ours in _project_fields(files).items():
        if ours != theirs[field]:
            yield Difference(_PROJECT, field, ours - theirs[field], theirs[field] - ours)


def _project_fields(project: Project) -> dict[str, set[Any]]:
    origin = project.origin
    macros = {macro.name for macro in project.macros if not is_called_by_dbt(macro)}
    return {
        "adapter": {project.adapter},
        "macros in use": origin.macros_in_use() & macros,
        "disabled names": origin.disabled_names() | _disabled_tests(project),
        "docs blocks": set(map(msgspec.structs.astuple, origin.doc_blocks(project.packages))),
        "selectors": set(project.named_selectors),
    }


def _disabled_tests(project: Project) -> set[str]:
    """dbt leaves the tests of a disabled model among the enabled nodes."""
    nodes = project.origin.manifest.nodes
    return {
        node.name
        for unique_id, node in nodes.items()
        if unique_id.startswith("test.") and unique_id not in project.subjects
    }


def _finding_differences(files: list[Finding], manifest: list[Finding]) -> Iterator[Difference]:
    ours, theirs = Counter(map(_finding_key, files)), Counter(map(_finding_key, manifest))
    for finding in files:
        if ours[_finding_key(finding)] > theirs[_finding_key(finding)]:
            yield Difference(finding.subject.unique_id, finding.rule, finding.message, None)
    for finding in manifest:
        if theirs[_finding_key(finding)] > ours[_finding_key(finding)]:
            yield Difference(finding.subject.unique_id, finding.rule, None, finding.message)


def _finding_key(finding: Finding) -> tuple[object, ...]:
    """A message may list a node's parents, and dbt keeps those in no fixed order."""
    return finding.identity, finding.severity, *sorted(re.findall(r"\w+", finding.message))


def _fields(subject: Subject) -> dict[str, Any]:
    fields = {
        name: _comparable(name, getattr(subject, name))
        for name in subject.__struct_fields__
        if name not in _NOT_COMPARED
    }
    record = subject.raw
    fields["loaded_at_field"] = record.get("loaded_at_field")
    fields["is_time_spine"] = bool(record.get("time_spine"))
    if isinstance(subject, Dataset | Test):
        # An adapter adds settings of its own, which are all unset.
        config = _without_bookkeeping(subject.config)
        config = {key: value for key, value in config.items() if _is_set(value)}
        fields |= {f"config.{key}": _comparable(key, value) for key, value in config.items()}
    if isinstance(subject, Dataset):
        written = subject.origin.stated_config(subject.unique_id)
        fields["unrendered_config"] = _without_bookkeeping(written)
        fields["checksum"] = record.get("checksum") if subject.resource_type == "seed" else None
    if isinstance(subject, Dataset | Exposure):
        fields["refs"] = {
            (ref["name"], ref["package"], str(ref["version"])) for ref in record.get("refs") or ()
        }
    if isinstance(subject, Test) and subject.type == "singular":
        fields["raw_code"] = record["raw_code"]
    if isinstance(subject, UnitTest):
        fields["given"] = [_fixture(given) for given in record["given"]]
        fields["expect"] = _fixture(record["expect"])
    if isinstance(subject, Macro):
        del fields["fqn"]
    return fields


def _fixture(fixture: dict[str, Any]) -> dict[str, Any]:
    """What rules read of a unit test's input or result: what it stands for, and its columns."""
    rows = fixture.get("rows")
    columns = {name for row in rows for name in row} if isinstance(rows, list) else set()
    return {"input": fixture.get("input"), "format": fixture["format"], "columns": columns}


def _without_bookkeeping(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in _BOOKKEEPING}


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
        items = {key: _comparable(key, item) for key, item in value.items()}
        return {key: item for key, item in items.items() if item is not None and item != {}}
    if name == "begin" and value:
        return datetime.fromisoformat(value)  # dbt adds a time to a date.
    if isinstance(value, list | tuple):
        items = [_comparable("", item) for item in value]
        is_unordered = name in ("tags", "tests", "all_tests", "referring_tests", "parents")
        return sorted(set(map(str, items))) if is_unordered else items
    return value


def print_comparison(comparison: Comparison) -> None:
    by_field: dict[str, list[Difference]] = {}
    for difference in comparison.differences:
        kind = difference.unique_id.partition(".")[0]
        by_field.setdefault(f"{kind} {difference.field}", []).append(difference)
    for field, listed in by_field.items():
        print(f"{field}: {len(listed)}")
        for difference in listed[:_EXAMPLES_SHOWN]:
            print(f"  {difference.unique_id}")
            print(f"    files:    {difference.from_files!r:.300}")
            print(f"    manifest: {difference.from_manifest!r:.300}")
    for trouble in comparison.troubles:
        print(trouble)

    total = comparison.node_count
    differing = len({difference.unique_id for difference in comparison.in_nodes})
    print(f"{total - differing:,} of {total:,} nodes agree in every field.")
    print(
        f"The manifest gives {comparison.finding_count:,} findings. "
        f"{len(comparison.in_findings):,} are given by only one of the two readings."
    )


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("manifest_path")
    parser.add_argument("--target")
    parser.add_argument("--vars")
    parser.add_argument("--package", dest="packages", action="append", default=[])
    comparison = compare(**vars(parser.parse_args(arguments)))
    print_comparison(comparison)
    return 1 if comparison.differences or comparison.troubles else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
