"""The family that a written type belongs to, and a struct's fields."""

from functools import lru_cache

from lintage.lineage.scalars import scalar
from lintage.lineage.type_syntax import Syntax, parse
from lintage.model.lineage import Family, Shape

_SCALAR_FAMILIES: dict[str, Family] = {
    "exact": "number",
    "approximate": "number",
    "text": "text",
    "bytes": "bytes",
    "boolean": "boolean",
    "timestamp": "date or timestamp",
    "timestamptz": "date or timestamp",
    "timestampltz": "date or timestamp",
}


@lru_cache(maxsize=4096)
def shape_of_type(text: str, engine: str) -> Shape | None:
    """The shape of a type's values on an engine, or None for a type of no common family."""
    return _shape(parse(text), engine)


def shapes_differ(old: Shape, new: Shape) -> bool:
    """Whether two shapes certainly stand for different types."""
    if old.family != new.family or not (old.fields and new.fields):
        return old.family != new.family
    if [name.lower() for name, _ in old.fields] != [name.lower() for name, _ in new.fields]:
        return True
    return any(
        before and after and shapes_differ(before, after)
        for (_, before), (_, after) in zip(old.fields, new.fields, strict=True)
    )


def describe_shape(shape: Shape) -> str:
    if not shape.fields:
        return shape.family
    fields = (f"{name} {describe_shape(inner)}" if inner else name for name, inner in shape.fields)
    return f"struct({', '.join(fields)})"


def _shape(syntax: Syntax, engine: str) -> Shape | None:
    if syntax.name == "struct":
        names = [part.step.removeprefix(".") for part in syntax.parts]
        if not names or any(name.isdigit() for name in names):
            return Shape("struct")
        shapes = [_shape(part.type, engine) for part in syntax.parts]
        return Shape("struct", tuple(zip(names, shapes, strict=True)))
    if syntax.name == "array":
        return Shape("array")
    family = _SCALAR_FAMILIES.get(scalar(syntax, engine).family)
    return Shape(family) if family else None
