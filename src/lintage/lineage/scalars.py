"""Which values a type that has no inner types can hold."""

from math import inf

from msgspec import Struct

from lintage.lineage.type_names import standard_names
from lintage.lineage.type_syntax import Syntax

_INTEGER_BITS = {"tinyint": 8, "smallint": 16, "integer": 32, "bigint": 64, "hugeint": 128}
_MANTISSA_BITS = {"real": 24, "double": 53}
# A decimal's largest value is not worked out for a precision or scale beyond this.
_MAX_DIGITS = 1000
_TIMES = {"time", "timetz", "timestamp", "timestamptz", "timestampltz", "interval"}


class _StringType(Struct, frozen=True):
    family: str
    varying_length: bool = False
    every_script: bool = False


_STRINGS = {
    "char": _StringType("text"),
    "nchar": _StringType("text", every_script=True),
    "varchar": _StringType("text", varying_length=True),
    "nvarchar": _StringType("text", varying_length=True, every_script=True),
    "binary": _StringType("bytes"),
    "varbinary": _StringType("bytes", varying_length=True),
    "bit": _StringType("bits"),
    "varbit": _StringType("bits", varying_length=True),
}


class Scalar(Struct, frozen=True):
    """A type, described by the values that it can hold, so that synonyms are equal."""

    name: str
    family: str
    # Within a family, a type holds another if each of its limits is at least as large. They are:
    #   exact numbers: how far below zero, how far above, and the scale
    #   approximate numbers: the bits of the mantissa
    #   strings: the length, whether it varies, and whether every script fits
    #   times: the digits after the second, or -1 for a date
    limits: tuple[float, ...] = ()
    # An enum's members, or arguments whose meaning is not known.
    arguments: tuple[str, ...] = ()

    def holds(self, other: "Scalar") -> bool:
        """Whether this type can hold every value of the other."""
        if self.family == other.family == "enum":
            # Each search goes on from the last, so the members must also keep their order.
            members = iter(self.arguments)
            return all(member in members for member in other.arguments)
        if self.limits and self.family == "text" and other.family == "enum":
            return self.limits[0] == inf
        if not (self.limits and other.limits):
            return False
        if self.family == "approximate" and other.family == "exact":
            below, above, scale = other.limits
            return scale <= 0 and max(below, above) <= 2 ** self.limits[0]
        if self.family != other.family:
            return False
        return all(mine >= theirs for mine, theirs in zip(self.limits, other.limits, strict=True))


def scalar(syntax: Syntax, engine: str) -> Scalar:
    """What a parsed type means to an engine."""
    name, default_arguments = standard_names(engine).get(syntax.name, (syntax.name, ()))
    arguments = syntax.arguments or default_arguments
    try:
        sizes = [int(argument.replace(" ", "")) for argument in arguments if argument != "max"]
    except ValueError:
        return Scalar(name, name, arguments=arguments)
    if syntax.name == "float" and sizes and engine != "snowflake":
        name = "real" if sizes[0] <= _MANTISSA_BITS["real"] else "double"
    if name in _MANTISSA_BITS:
        return Scalar(name, "approximate", (_MANTISSA_BITS[name],))
    if limits := _exact_limits(name, sizes):
        return Scalar(name, "exact", limits)
    if string := _STRINGS.get(name):
        length = sizes[0] if sizes and engine != "duckdb" else inf
        return Scalar(name, string.family, (length, string.varying_length, string.every_script))
    if name == "date":
        return Scalar(name, "timestamp", (-1,))
    if name in _TIMES and sizes:
        digits = sizes[0]
        if engine == "duckdb":
            # It has only seconds, milliseconds, microseconds and nanoseconds, so it rounds up.
            digits = (digits + 2) // 3 * 3
        return Scalar(name, name, (digits,))
    return Scalar(name, name, arguments=arguments)


def _exact_limits(name: str, sizes: list[int]) -> tuple[float, float, float] | None:
    """The limits of an integer or a decimal, or None for any other type."""
    if bits := _INTEGER_BITS.get(name):
        return 2 ** (bits - 1), 2 ** (bits - 1) - 1, 0
    if bits := _INTEGER_BITS.get(name.removeprefix("u")):
        return 0, 2**bits - 1, 0
    if name == "bignum":
        return inf, inf, 0
    if name not in ("decimal", "bigdecimal") or any(abs(size) > _MAX_DIGITS for size in sizes):
        return None
    if not sizes:
        return inf, inf, inf
    precision = sizes[0]
    scale = sizes[1] if len(sizes) > 1 else 0
    largest = 10 ** (precision - scale) - 1
    return largest, largest, scale
