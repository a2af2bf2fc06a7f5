"""Whether a column is marked as personal data."""

from typing import Any

from lintage.model.datasets import Column
from lintage.model.subjects import Subject

_NO = {"false", "no", "none", "0", "public", "non_pii", "not_pii", "no_pii"}


def is_marked(thing: Column | Subject, markers: frozenset[str]) -> bool | None:
    """True or False where a tag or a `meta` key says so, and None where nothing does."""
    for name, value in thing.meta.items():
        if normalize_marker(name) in markers and value not in (None, ""):
            return normalize_marker(value) not in _NO and value not in ([], {})
    tags = set(map(normalize_marker, thing.tags))
    if tags & markers:
        return True
    return False if "pii" in markers and any(tag in _NO and "pii" in tag for tag in tags) else None


def normalize_marker(value: Any) -> str:
    return str(value).strip().lower().replace("-", "_").replace(" ", "_")
