"""Joining subjects into a graph, and tests to what they test."""

import re
from collections.abc import Iterable

from lintage.model import Dataset, Resource, Subject, Test
from lintage.model.keys import fold
from lintage.readers.dbt import schema


def link(subjects: dict[str, Subject], entries: Iterable[tuple[Subject, schema.Entry]]) -> None:
    for subject, entry in entries:
        if not (entry.depends_on and entry.depends_on.nodes):
            continue
        parents = subject.parents
        for parent_id in dict.fromkeys(entry.depends_on.nodes):
            # A dependency may point at a disabled node, or at a kind that is not modelled.
            if parent := subjects.get(parent_id):
                parents.append(parent)
                if isinstance(subject, Resource) and isinstance(parent, Dataset):
                    parent.children.append(subject)
        if isinstance(subject, Test) and isinstance(entry, schema.Node):
            for tested in _tested(subject, entry, subjects):
                if isinstance(tested, Dataset):
                    tested.all_tests.append(subject)


def file_tests_under_columns(datasets: Iterable[Dataset]) -> None:
    for dataset in datasets:
        if not dataset.all_tests:
            continue
        exact = {column.name: column for column in dataset.columns}
        folded = None
        for test in dataset.all_tests:
            column = exact.get(test.column_name or "")
            if column is None and test.column_name:
                folded = folded or {fold(column.name): column for column in dataset.columns}
                column = folded.get(fold(test.column_name))
            (column or dataset).tests.append(test)


def _tested(test: Test, node: schema.Node, subjects: dict[str, Subject]) -> list[Subject | None]:
    if node.attached_node:
        return [subjects.get(node.attached_node)]
    if node.test_metadata is None or len(test.parents) < 2:
        return list(test.parents)
    # Tests on sources, and all tests before v9, name their dataset only in the `model` argument.
    names = re.findall(r"""['"]([^'"]+)['"]""", str(test.kwargs.get("model", "")))
    named = [each for each in test.parents if ".".join(names) == each.display_name]
    return [(named or test.parents)[-1]]
