"""Joining subjects into a graph, and tests to what they test."""

import re
from collections.abc import Iterable, Sequence

from lintage.model import Dataset, Resource, Subject, Test

_DATASET_IDS = ("model.", "source.", "seed.", "snapshot.")

# A subject, the ids that it depends on, and, for a test, the id of what it is attached to.
Link = tuple[Subject, Sequence[str], str | None]


def link(subjects: dict[str, Subject], links: Iterable[Link]) -> None:
    tested: dict[Dataset, None] = {}
    for subject, ids, attached in links:
        # A dependency may be repeated, or point at a disabled node or a kind that is not modelled.
        for parent_id in ids if len(ids) == 1 else dict.fromkeys(ids):
            if (parent := subjects.get(parent_id)) is not None:
                subject.parents.append(parent)
            elif isinstance(subject, Dataset) and parent_id.startswith(_DATASET_IDS):
                subject.missing_inputs += (parent_id,)
        if type(subject) is Test:
            for dataset in [subjects.get(attached)] if attached else _tested(subject):
                if isinstance(dataset, Dataset):
                    dataset.all_tests.append(subject)
                    tested[dataset] = None
        elif isinstance(subject, Resource):
            for parent in subject.parents:
                if isinstance(parent, Dataset):
                    parent.children.append(subject)
    for dataset in tested:
        dataset.file_tests()


def _tested(test: Test) -> list[Subject]:
    """Tests on sources, and all tests before v9, name their dataset only in an argument."""
    tested = test.parents
    if test.type != "singular" and len(tested) > 1:
        names = re.findall(r"""['"]([^'"]+)['"]""", str(test.kwargs.get("model", "")))
        tested = ([each for each in tested if each.display_name == ".".join(names)] or tested)[-1:]
    return tested
