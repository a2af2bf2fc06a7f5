"""Which datasets differ between two readings of a datasets file."""

from msgspec import Struct
from msgspec.structs import asdict

from lintage.model import Column, Project, Subject

# These say what other datasets declare.
_FIELDS_OF_OTHERS = ("children", "origin")


def changed_ids(base: Project, head: Project) -> set[str]:
    if (base.layers, base.origin.platform) != (head.layers, head.origin.platform):
        return set(head.subjects)
    return {
        unique_id
        for unique_id, subject in head.subjects.items()
        if unique_id not in base.subjects or _facts(subject) != _facts(base.subjects[unique_id])
    }


def _facts(subject: Subject) -> object:
    own = {name: value for name, value in asdict(subject).items() if name not in _FIELDS_OF_OTHERS}
    return _comparable(own), subject.raw


def _comparable(value: object) -> object:
    """A value as plain data, in which a dataset, or a column that feeds another, is only named."""
    match value:
        case Subject():
            return value.unique_id
        case Column():
            parents = [(_comparable(parent.dataset), parent.name) for parent in value.parents]
            return _comparable(asdict(value) | {"parents": parents})
        case Struct():
            return _comparable(asdict(value))
        case dict():
            return {key: _comparable(item) for key, item in value.items()}
        case list() | tuple():
            return [_comparable(item) for item in value]
    return value
