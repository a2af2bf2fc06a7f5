"""Reading a field that the settings name by a dotted path, such as `meta.owner`."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lintage.errors import BadSetting, describe_unknown
from lintage.model.datasets import Column, Constraint, Dataset
from lintage.model.project import SUBJECT_KINDS, Project
from lintage.model.subjects import Subject, Test, normalize_name

Holder = Subject | Project | Column

# Fields that are worked out, or whose attribute of that name would surprise.
_DERIVED: dict[str, tuple[type | tuple[type, ...], Callable[[Any], object]]] = {
    "path": (Subject, lambda it: it.original_file_path),
    "file_name": (Subject, lambda it: it.original_file_path.rpartition("/")[2]),
    "macros": (Subject, lambda it: [name.rpartition(".")[2] for name in it.depends_on["macros"]]),
    "labels": (Subject, lambda it: _labels(it)),
    "tests": ((Dataset, Column), lambda it: it.get("all_tests", it.tests)),
    "constraints": ((Dataset, Column), lambda it: _constraints(it)),
}


def read_field(holder: Holder, path: str) -> Any:
    """None where it is not set. A step through a list is taken in each of its items."""
    first, *rest = path.split(".")
    kinds, derive = _DERIVED.get(first, ((), None))
    if derive and isinstance(holder, kinds):
        value = derive(holder)
    elif first.startswith("_") or callable(value := getattr(holder, first, read_field)):
        kind = getattr(holder, "resource_type", "column")
        problem = describe_unknown(f"field of a {kind}:", first, _fields_of(holder))
        raise BadSetting(f"{problem} To judge other things, set `kinds`.")
    for name in rest:
        if first in ("config", "raw") and isinstance(value, dict) and name not in value:
            _refuse_slip(name, tuple(value))
        value = _step(value, name)
    return value


def text_of(value: object) -> str:
    """As a person would write it in the settings."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Test | Constraint):
        return value.type
    return str(getattr(value, "name", value))


def all_columns(dataset: Dataset, declared_only: bool = False) -> list[Column]:
    """The declared columns, with the catalog's type where they state none; then the undeclared."""
    if declared_only or not (built := dataset.catalog_columns):
        return dataset.columns
    left = {normalize_name(it.name): it for it in built}
    columns = []
    for it in dataset.columns:
        known = left.pop(normalize_name(it.name), None)
        kind = it.data_type or (known and known.type) or None
        columns.append(it if kind == it.data_type else replace(it, data_type=kind))
    # A warehouse that folds names to upper case says nothing of how they were written.
    folded = all(it.name == it.name.upper() for it in built)
    for name, each in left.items():
        # A test can name a column that has no entry.
        tests = [test for test in dataset.tests if normalize_name(test.column_name or "") == name]
        written = each.name.lower() if folded else each.name
        columns.append(Column(written, "", each.type, dataset=dataset, tests=tests))
    return columns


def _labels(subject: Subject) -> dict[str, Any]:
    """dbt has no such config for a source, so teams keep a source's labels in meta."""
    places = subject.config.get("labels"), subject.meta.get("labels")
    return {key: it for labels in places if isinstance(labels, dict) for key, it in labels.items()}


def _constraints(holder: Dataset | Column) -> list[Constraint]:
    """It is the same constraint, whether it is written on the dataset or on its column."""
    if isinstance(holder, Dataset):
        return [*holder.constraints, *(it for each in holder.columns for it in each.constraints)]
    above = holder.dataset.constraints if holder.dataset else []
    name = normalize_name(holder.name)
    return [
        *holder.constraints,
        *(it for it in above if name in map(normalize_name, it.columns or ())),
    ]


def _step(value: Any, name: str) -> Any:
    if isinstance(value, list | tuple):
        found = (_step(item, name) for item in value)
        lists = (it if isinstance(it, list) else [it] for it in found if it is not None)
        return [item for each in lists for item in each]
    if isinstance(value, dict):
        return value.get(name)
    if not isinstance(value, Struct):
        return None
    # Parents are of several kinds, and not all have the same fields.
    kin = SUBJECT_KINDS if isinstance(value, Subject) else ()
    if name.startswith("_") or not any(hasattr(it, name) for it in (value, *kin)):
        raise BadSetting(describe_unknown("field", name, _fields_of(value)))
    return getattr(value, name, None)


@lru_cache(maxsize=256)
def _refuse_slip(name: str, present: tuple[str, ...]) -> None:
    """dbt leaves out much that is not set, so only a near miss of a key is taken for a slip."""
    from difflib import get_close_matches

    if close := get_close_matches(name, present, n=1, cutoff=0.87):
        raise BadSetting(f"there is no key '{name}'. Did you mean '{close[0]}'?")


def _fields_of(holder: object) -> set[str]:
    kind = type(holder)
    names = {it for it in dir(kind) if not (it.startswith("_") or callable(getattr(kind, it)))}
    return names | {name for name, (kinds, _) in _DERIVED.items() if isinstance(holder, kinds)}
