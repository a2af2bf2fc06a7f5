"""What is known of the columns of a table, a CTE or a subquery."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from lintage.model.lineage import ColumnRef

# The names of some columns, in lower case.
Key = tuple[str, ...]


class Field(Struct, frozen=True, gc=False):
    name: str
    type: str | None = None
    parents: tuple[ColumnRef, ...] = ()
    copied: bool = False
    # The parents' columns that came here by `*` alone: to name this field is to name them.
    passes: tuple[ColumnRef, ...] = ()
    # Whether the name is only a guess at what the engine calls an expression with no alias.
    guessed: bool = False
    counted: bool = False
    from_rows: bool = False


class Origin(Struct, frozen=True, gc=False):
    """A table that is seen whole, or through `*`: where a name that no field has would belong."""

    label: str
    parent: str | None = None
    open: bool = True
    # Names that EXCEPT or RENAME took away.
    hidden: frozenset[str] = frozenset()
    # For what is no table, such as an unnested array: what all of its columns come from.
    feeds: tuple[ColumnRef, ...] = ()


class Relation:
    def __init__(
        self, fields: Sequence[Field], origins: Iterable[Origin] = (), *, one_row: bool = False
    ) -> None:
        self.fields = fields
        self.origins = tuple(dict.fromkeys(origins))
        self.open = any(it.open for it in self.origins)
        # Whether it may well have only one row, so that a join to it needs no condition.
        self.one_row = one_row
        # The columns that are certainly unique together. Empty for at most one row.
        self.grain: Key | None = None
        # For each column that is a `row_number()`, its partition: the grain wherever it is 1.
        self.ranks: dict[str, Key] = {}

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {it.name.lower(): it for it in reversed(self.fields)}

    @cached_property
    def has_guesses(self) -> bool:
        return any(it.guessed for it in self.fields)


def unknown_relation(label: str, feeds: tuple[ColumnRef, ...] = ()) -> Relation:
    return Relation((), [Origin(label, feeds=feeds)])


def parents_of(fields: Iterable[Field]) -> tuple[ColumnRef, ...]:
    return tuple(dict.fromkeys(ref for it in fields for ref in it.parents))


def blended(fields: Sequence[Field]) -> Field:
    """One column whose value is that of any of these, under the name of the first."""
    first, parents = fields[0], parents_of(fields)
    return replace(
        first,
        type=first.type if all(it.type == first.type for it in fields) else None,
        parents=parents,
        counted=all(it.counted for it in fields if it.parents),
        from_rows=any(it.from_rows for it in fields),
        passes=tuple(dict.fromkeys(ref for it in fields for ref in it.passes)),
        copied=len(parents) == 1 and all(it.copied for it in fields),
    )
