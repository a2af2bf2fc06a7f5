"""What can be inferred of a type: the shape of a written one, and how shapes compare."""

from functools import lru_cache

from lintage.lineage.dialects import family_of
from lintage.lineage.scalars import scalar
from lintage.lineage.type_syntax import Syntax, parse
from lintage.lineage.types import compare_types
from lintage.model.lineage import ELEMENT, Family, Shape, TracedColumn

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


def known_type(column: TracedColumn) -> str | None:
    """A column's type, if that is written in the SQL or follows from the engine's rules."""
    return column.type or (column.shape.type if column.shape else None)


def contradiction(declared: str, column: TracedColumn, adapter: str | None) -> str | None:
    """What a column is, if it is certainly not of the declared type."""
    if actual := known_type(column):
        return actual if compare_types(declared, actual, adapter) else None
    expected = shape_of_type(declared, family_of(adapter))
    if not (expected and column.shape) or expected.family == column.shape.family:
        return None
    # A nested column may be declared by its parts, under the type of its elements.
    is_nested = {expected.family, column.shape.family} & {"array", "struct"}
    return None if is_nested else column.shape.family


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
    if shape.family == "array":
        _, element = shape.fields[0]
        return f"array({describe_shape(element)})" if element else "array"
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
        element = _shape(syntax.parts[0].type, engine) if syntax.parts else None
        return Shape("array", ((ELEMENT, element),) if element else None)
    family = _SCALAR_FAMILIES.get(scalar(syntax, engine).family)
    return Shape(family) if family else None
