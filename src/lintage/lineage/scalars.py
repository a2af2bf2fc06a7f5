"""Which values a type that has no inner types can hold."""

from math import inf

from msgspec import Struct

from lintage.lineage.type_names import standard_names
from lintage.lineage.type_syntax import Syntax

_INTEGER_BITS = {"tinyint": 8, "smallint": 16, "integer": 32, "bigint": 64, "hugeint": 128}
_MANTISSA_BITS = {"real": 24, "double": 53}
# A family, whether the length varies, and whether every script fits.
_STRINGS = {
    "char": ("text", False, False),
    "nchar": ("text", False, True),
    "varchar": ("text", True, False),
    "nvarchar": ("text", True, True),
    "binary": ("bytes", False, False),
    "varbinary": ("bytes", True, False),
    "bit": ("bits", False, False),
    "varbit": ("bits", True, False),
}
_TIMES = {"time", "timetz", "timestamp", "timestamptz", "timestampltz", "interval"}


class Scalar(Struct, frozen=True):
    """Synonyms are equal. Within a family, a type holds those that it matches in every limit."""

    name: str
    family: str
    limits: tuple[float, ...] = ()
    # An enum's members, or arguments whose meaning is not known.
    arguments: tuple[str, ...] = ()

    def holds(self, other: "Scalar") -> bool:
        if self.family == other.family == "enum":
            members = iter(self.arguments)
            return all(member in members for member in other.arguments)
        if self.limits and (self.family, other.family) == ("text", "enum"):
            return self.limits[0] == inf
        if not (self.limits and other.limits):
            return False
        if (self.family, other.family) == ("approximate", "exact"):
            below, above, scale = other.limits
            return scale <= 0 and max(below, above) <= 2 ** self.limits[0]
        if self.family != other.family:
            return False
        return all(mine >= theirs for mine, theirs in zip(self.limits, other.limits, strict=True))


def scalar(syntax: Syntax, engine: str) -> Scalar:
    name, default = standard_names(engine).get(syntax.name, (syntax.name, ()))
    arguments = syntax.arguments or default
    try:
        sizes = [int(argument.replace(" ", "")) for argument in arguments if argument != "max"]
    except ValueError:
        return Scalar(name, name, arguments=arguments)
    if syntax.name == "float" and sizes and engine != "snowflake":
        name = "real" if sizes[0] <= _MANTISSA_BITS["real"] else "double"
    if name in _MANTISSA_BITS:
        return Scalar(name, "approximate", (_MANTISSA_BITS[name],))
    if bits := _INTEGER_BITS.get(name):
        return Scalar(name, "exact", (2 ** (bits - 1), 2 ** (bits - 1) - 1, 0))
    if bits := _INTEGER_BITS.get(name.removeprefix("u")):
        return Scalar(name, "exact", (0, 2**bits - 1, 0))
    if name == "bignum":
        return Scalar(name, "exact", (inf, inf, 0))
    if name in ("decimal", "bigdecimal") and not sizes:
        return Scalar(name, "exact", (inf, inf, inf))
    if name in ("decimal", "bigdecimal") and all(abs(size) <= 1000 for size in sizes):
        precision, scale = [*sizes, 0][:2]
        largest = 10 ** (precision - scale) - 1
        return Scalar(name, "exact", (largest, largest, scale))
    if name in _STRINGS:
        family, varies, national = _STRINGS[name]
        length = sizes[0] if sizes and engine != "duckdb" else inf
        return Scalar(name, family, (length, varies, national))
    if name == "date":
        return Scalar(name, "timestamp", (-1,))
    if name in _TIMES and sizes:
        # DuckDB has only seconds, milliseconds, microseconds and nanoseconds.
        return Scalar(name, name, (-(-sizes[0] // 3) * 3 if engine == "duckdb" else sizes[0],))
    return Scalar(name, name, arguments=arguments)
