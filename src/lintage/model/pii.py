"""Whether a column is marked as personal data."""

from typing import Any

from lintage.model.datasets import Column
from lintage.model.subjects import Subject

_NOT_PERSONAL_TAGS = {"non_pii", "not_pii", "no_pii"}
_NOT_PERSONAL_VALUES = {"false", "no", "none", "0", "public", *_NOT_PERSONAL_TAGS}


def is_marked(holder: Column | Subject, markers: frozenset[str]) -> bool | None:
    """Whether a tag or a `meta` key marks it as personal data. None where nothing says either way.

    `markers` are the names of those tags and keys.
    """
    for name, value in holder.meta.items():
        if normalize_marker(name) in markers and value not in (None, ""):
            return normalize_marker(value) not in _NOT_PERSONAL_VALUES and value not in ([], {})
    tags = set(map(normalize_marker, holder.tags))
    if tags & markers:
        return True
    if "pii" in markers and tags & _NOT_PERSONAL_TAGS:
        return False
    return None


def normalize_marker(value: Any) -> str:
    return str(value).strip().lower().replace("-", "_").replace(" ", "_")
