"""Each engine's names for its types, and what they stand for when no size is given."""

from functools import cache

# What a name stands for, then the names. A size that is written replaces the one given here.
_COMMON = {
    "boolean": "bool",
    "tinyint": "int1",
    "smallint": "int2, int16",
    "integer": "int, int4, int32",
    "bigint": "int8, int64",
    "hugeint": "int128",
    "utinyint": "uint8, tinyint unsigned",
    "usmallint": "uint16, smallint unsigned",
    "uinteger": "uint32, int unsigned, integer unsigned",
    "ubigint": "uint64, bigint unsigned",
    "uhugeint": "uint128",
    "real": "float4, float32",
    "double": "float8, float64, double precision",
    "decimal": "numeric, dec, number",
    "char(1)": "char, character",
    "nchar(1)": "nchar, national character",
    "varchar": "character varying, char varying, varchar2, text, string",
    "nvarchar": "nchar varying, national character varying, nvarchar2",
    "varbinary": "binary varying, bytea, bytes, blob",
    "varbit": "bit varying",
    "time(6)": "time, time without time zone",
    "timetz(6)": "timetz, time with time zone",
    "timestamp(6)": "timestamp, timestamp without time zone, timestamp_ntz, datetime",
    "timestamptz(6)": "timestamptz, timestamp with time zone",
}
_POSTGRES = {
    "smallint": "smallserial, serial2",
    "integer": "serial, serial4",
    "bigint": "bigserial, serial8",
    "double": "float",
    "char": "bpchar",
    "bit(1)": "bit",
    "interval(6)": "interval",
}
_SPARK = {
    "tinyint": "byte",
    "smallint": "short",
    "bigint": "long",
    "real": "float",
    "decimal(10,0)": "decimal, numeric, dec",
    "varbinary": "binary",
    "timestamptz(6)": "timestamp, timestamp_ltz, timestamp with local time zone",
}
# Where each engine adds to those names, or gives them another meaning.
_ENGINES = {
    "postgres": _POSTGRES,
    "redshift": {
        "double": "float",
        "decimal(18,0)": "decimal, numeric",
        "char(1)": "nchar",
        "char(256)": "bpchar",
        "varchar(256)": "varchar, character varying, nvarchar, text",
        "varbinary(64000)": "varbyte, varbinary, binary varying",
    },
    "duckdb": {
        "boolean": "logical",
        "smallint": "short",
        "integer": "signed",
        "bigint": "long",
        "bignum": "varint",
        "real": "float",
        "decimal(18,3)": "decimal, numeric, dec",
        "varchar": "char, character, bpchar, nchar, nvarchar",
        "varbinary": "binary",
        "varbit": "bit, bitstring",
        "uuid": "guid",
        "time(9)": "time_ns",
        "timestamp(0)": "timestamp_s",
        "timestamp(3)": "timestamp_ms",
        "timestamp(6)": "timestamp_us",
        "timestamp(9)": "timestamp_ns",
    },
    "trino": {
        "real": "float",
        "decimal(38,0)": "decimal, numeric, dec",
        "number": "number",
        "time(3)": "time, time without time zone",
        "timetz(3)": "time with time zone",
        "timestamp(3)": "timestamp, timestamp without time zone",
        "timestamptz(3)": "timestamp with time zone",
    },
    "spark": _SPARK,
    "hive": _SPARK | {"timestamptz(6)": "timestamp with local time zone"},
    "snowflake": {
        "decimal(38,0)": "number, decimal, numeric, dec, fixed, "
        "int, integer, bigint, smallint, tinyint, byteint",
        "double": "float, float4, real",
        "varchar(1)": "char, character, nchar",
        "varchar(16777216)": "varchar, string, text, varchar2, nvarchar, nvarchar2, "
        "char varying, character varying, nchar varying",
        "varbinary(8388608)": "binary, varbinary",
        "time(9)": "time",
        "timestamp(9)": "timestamp, timestamp_ntz, timestampntz, datetime, "
        "timestamp without time zone",
        "timestamptz(9)": "timestamp_tz, timestamptz, timestamp with time zone",
        "timestampltz(9)": "timestamp_ltz, timestampltz, timestamp with local time zone",
    },
    "bigquery": {
        "bigint": "int, integer, smallint, tinyint, byteint",
        "double": "float",
        "decimal(38,9)": "numeric, decimal",
        "bigdecimal(76,38)": "bignumeric, bigdecimal",
        "timestamptz(6)": "timestamp",
        "struct": "record",
    },
    "tsql": {
        "utinyint": "tinyint",
        "double": "float",
        "decimal(18,0)": "decimal, numeric, dec",
        "varchar(1)": "varchar, character varying, char varying",
        "nvarchar(1)": "nvarchar, national character varying",
        "nvarchar": "ntext",
        "rowversion": "timestamp",
        "datetime": "datetime",
        "time(7)": "time",
        "timestamp(7)": "datetime2",
        "timestamptz(7)": "datetimeoffset",
    },
    "mysql": {
        "tinyint": "bool, boolean",
        "real": "float",
        "double": "real",
        "decimal(10,0)": "decimal, numeric, dec, fixed",
        "varchar(255)": "tinytext",
        "varchar(65535)": "text",
        "varchar(16777215)": "mediumtext",
        "varchar(4294967295)": "longtext",
        "varbinary(65535)": "blob",
        "time(0)": "time",
        "timestamp(0)": "datetime",
        "timestamptz(0)": "timestamp",
    },
    "oracle": {"decimal(38,0)": "int, integer, smallint, decimal, numeric"},
    "clickhouse": {"tinyint": "int8", "real": "float", "datetime": "datetime, timestamp"},
}


@cache
def standard_names(engine: str) -> dict[str, tuple[str, tuple[str, ...]]]:
    """For each name, the standard one and the size that it has by default."""
    names = {}
    for meaning, spellings in [*_COMMON.items(), *_ENGINES.get(engine, {}).items()]:
        standard, _, size = meaning.removesuffix(")").partition("(")
        for spelling in spellings.split(", "):
            names[spelling] = (standard, tuple(size.split(",")) if size else ())
    return names
