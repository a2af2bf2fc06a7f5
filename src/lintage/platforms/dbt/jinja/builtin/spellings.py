"""How each engine spells the SQL that dbt's cross-database macros write.

A table maps a macro's signature to its bodies, each under the adapters that use it. An adapter that
is not named takes the body of the one that it inherits from, or else the default. Bodies that need
more than a line or two are in the .sql files.
"""

Spellings = dict[str, dict[str, str]]

_ISO_DATE = "'{{ modules.datetime.date(year, month, day).isoformat() }}'"
_ORDERED = "{{ order_by_clause or '' }}"
_WITHIN_GROUP = "{% if order_by_clause %} within group ({{ order_by_clause }}){% endif %}"


def _type(label: str) -> dict[str, str]:
    return {"default": f"{{{{ api.Column.translate_type('{label}') }}}}"}


# These are written with no space around them, since templates also compare and join them.
WORDS: Spellings = {
    "type_string()": _type("string") | {"trino": "varchar"},
    "type_timestamp()": _type("timestamp"),
    "type_float()": _type("float") | {"trino athena": "double"},
    "type_bigint()": _type("bigint"),
    "type_int()": _type("integer"),
    "type_boolean()": _type("boolean"),
    "type_numeric()": {
        "default": "{{ api.Column.numeric_type('numeric', 28, 6) }}",
        "trino": "decimal(28, 6)",
        "athena": "decimal(38, 6)",
    },
    "string_literal(value)": {"default": "'{{ value }}'", "bigquery": "'''{{ value }}'''"},
    "escape_single_quotes(expression)": {
        "default": """{{ expression | replace("'", "''") }}""",
        "snowflake bigquery spark": r"""{{ expression | replace("'", "\\'") }}""",
    },
    "current_timestamp()": {
        "default": "current_timestamp",
        "duckdb postgres": "now()",
        "redshift": "getdate()",
        "snowflake": "convert_timezone('UTC', current_timestamp())",
        "bigquery spark": "current_timestamp()",
        "athena": "cast(now() as timestamp)",
        "fabric": "cast(sysdatetime() as datetime2(6))",
    },
}

EXPRESSIONS: Spellings = {
    # Casts
    "cast(field, type)": {
        "default": "cast({{ field }} as {{ type }})",
        "snowflake": (
            "{% if type | lower in ('geography', 'geometry') %}to_{{ type | lower }}({{ field }})"
            "{% else %}cast({{ field }} as {{ type }}){% endif %}"
        ),
    },
    "safe_cast(field, type)": {
        "default": "cast({{ field }} as {{ type }})",
        "duckdb trino athena fabric": "try_cast({{ field }} as {{ type }})",
        "bigquery": "safe_cast({{ field }} as {{ type }})",
    },
    "cast_bool_to_text(field)": {
        "default": "cast({{ field }} as {{ api.Column.translate_type('string') }})",
        "redshift": "decode({{ field }}, true, 'true', false, 'false')::text",
        "fabric": "case {{ field }} when 0 then 'false' when 1 then 'true' end",
    },
    # Text
    "concat(fields)": {
        "default": "{{ fields | join(' || ') }}",
        "spark": "concat({{ fields | join(', ') }})",
        "fabric": "{{ 'concat(' ~ fields | join(', ') ~ ')' if fields[1:] else fields[0] }}",
    },
    "hash(field)": {
        "default": "md5(cast({{ field }} as {{ api.Column.translate_type('string') }}))",
        "bigquery": "to_hex(md5(cast({{ field }} as string)))",
        "trino athena": "lower(to_hex(md5(to_utf8(cast({{ field }} as varchar)))))",
        "fabric": (
            "lower(convert(varchar(50), "
            "hashbytes('md5', coalesce(cast({{ field }} as varchar(8000)), '')), 2))"
        ),
    },
    "length(expression)": {
        "default": "length({{ expression }})",
        "redshift fabric": "len({{ expression }})",
    },
    "position(substring_text, string_text)": {
        "default": "position({{ substring_text }} in {{ string_text }})",
        "bigquery": "strpos({{ string_text }}, {{ substring_text }})",
        "fabric": "charindex({{ substring_text }}, {{ string_text }})",
    },
    "replace(field, old_chars, new_chars)": {
        "default": "replace({{ field }}, {{ old_chars }}, {{ new_chars }})",
    },
    "right(string_text, length_expression)": {
        "default": "right({{ string_text }}, {{ length_expression }})",
        "trino athena": (
            "substr({{ string_text }}, "
            "greatest(length({{ string_text }}) - ({{ length_expression }}), 0) + 1)"
        ),
    },
    "split_part(string_text, delimiter_text, part_number)": {
        "default": "split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }})",
        "duckdb": "string_split({{ string_text }}, {{ delimiter_text }})[{{ part_number }}]",
        "trino athena": (
            "element_at(split({{ string_text }}, {{ delimiter_text }}), {{ part_number }})"
        ),
        "bigquery": (
            "{{ 'array_reverse' if part_number < 0 }}"
            "(split({{ string_text }}, {{ delimiter_text }}))"
            "[safe_ordinal({{ part_number | abs }})]"
        ),
        "redshift": (
            "{% set flip = 'reverse' if part_number < 0 else '' %}"
            "{{ flip }}(split_part({{ flip }}({{ string_text }}), "
            "{{ flip }}({{ delimiter_text }}), {{ part_number | abs }}))"
        ),
        "fabric": (
            "(select value from string_split({{ string_text }}, {{ delimiter_text }}, 1) "
            "order by ordinal {{ 'desc' if part_number < 0 }} "
            "offset {{ part_number | abs - 1 }} rows fetch next 1 rows only)"
        ),
    },
    # Dates
    "date(year, month, day)": {
        "default": f"to_date({_ISO_DATE}, 'YYYY-MM-DD')",
        "duckdb": "make_date({{ year }}, {{ month }}, {{ day }})",
        "bigquery": "date({{ year }}, {{ month }}, {{ day }})",
        "spark": f"to_date({_ISO_DATE}, 'yyyy-MM-dd')",
        "trino athena": f"from_iso8601_date({_ISO_DATE})",
        "fabric": "datefromparts({{ year }}, {{ month }}, {{ day }})",
    },
    "date_trunc(datepart, date)": {
        "default": "date_trunc('{{ datepart }}', {{ date }})",
        "bigquery": "timestamp_trunc(cast({{ date }} as timestamp), {{ datepart }})",
        "fabric": "cast(datetrunc({{ datepart }}, {{ date }}) as date)",
    },
    "dateadd(datepart, interval, from_date_or_timestamp)": {
        "default redshift": "dateadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }})",
        "duckdb": (
            "({{ from_date_or_timestamp }} + "
            "cast({{ interval }} as bigint) * interval 1 {{ datepart }})"
        ),
        "postgres": (
            "{{ from_date_or_timestamp }} + interval "
            "'{{ '3 month' if datepart == 'quarter' else '1 ' ~ datepart }}' * ({{ interval }})"
        ),
        "bigquery": (
            "datetime_add(cast({{ from_date_or_timestamp }} as datetime), "
            "interval {{ interval }} {{ datepart }})"
        ),
        "spark": (
            "cast(timestampadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }}) "
            "as timestamp)"
        ),
        "databricks": "timestampadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }})",
        "trino athena": "date_add('{{ datepart }}', {{ interval }}, {{ from_date_or_timestamp }})",
        "fabric": (
            "dateadd({{ datepart }}, {{ interval }}, "
            "cast({{ from_date_or_timestamp }} as datetime2(6)))"
        ),
    },
    "datediff(first_date, second_date, datepart)": {
        "default redshift": "datediff({{ datepart }}, {{ first_date }}, {{ second_date }})",
        "duckdb trino athena": (
            "date_diff('{{ datepart }}', {{ dbt._start_of(datepart, first_date) }}, "
            "{{ dbt._start_of(datepart, second_date) }})"
        ),
        "spark": (
            "timestampdiff({{ datepart }}, {{ dbt._start_of(datepart, first_date) }}, "
            "{{ dbt._start_of(datepart, second_date) }})"
        ),
        "bigquery": (
            "datetime_diff(cast({{ second_date }} as datetime), "
            "cast({{ first_date }} as datetime), {{ datepart }})"
        ),
    },
    "last_day(date, datepart)": {
        "default": "{{ dbt.default_last_day(date, datepart) }}",
        "fabric": (
            "{{ 'eomonth(' ~ date ~ ')' if datepart == 'month' "
            "else dbt.default_last_day(date, datepart) }}"
        ),
    },
    "current_timestamp_backcompat()": {
        "default": "cast(current_timestamp as {{ dbt.type_timestamp() }})",
        "redshift": "getdate()",
        "bigquery": "current_timestamp",
    },
    "current_timestamp_in_utc_backcompat()": {
        "default redshift": "{{ dbt.current_timestamp_backcompat() }}",
        "duckdb postgres": "cast(timezone('utc', now()) as {{ dbt.type_timestamp() }})",
        "snowflake": "cast({{ dbt.current_timestamp() }} as {{ dbt.type_timestamp() }})",
    },
    # Aggregates
    "any_value(expression)": {
        "default redshift": "any_value({{ expression }})",
        "postgres trino fabric": "min({{ expression }})",
        "athena": "arbitrary({{ expression }})",
        "spark": "first({{ expression }})",
    },
    "bool_or(expression)": {
        "default": "bool_or({{ expression }})",
        "snowflake": "boolor_agg({{ expression }})",
        "bigquery": "logical_or({{ expression }})",
        "fabric": "max(iif({{ expression }}, 1, 0))",
    },
    "listagg(measure, delimiter_text=\"','\", order_by_clause=none, limit_num=none)": {
        "default": (
            "{% if limit_num %}array_to_string(array_slice(array_agg({{ measure }})"
            + _WITHIN_GROUP
            + ", 0, {{ limit_num }}), {{ delimiter_text }})"
            "{% else %}listagg({{ measure }}, {{ delimiter_text }})" + _WITHIN_GROUP + "{% endif %}"
        ),
        "duckdb postgres": (
            "{% if limit_num %}array_to_string((array_agg({{ measure }} "
            + _ORDERED
            + "))[:{{ limit_num }}], {{ delimiter_text }})"
            "{% else %}string_agg({{ measure }}, {{ delimiter_text }} " + _ORDERED + "){% endif %}"
        ),
        # These two leave out the limit, which changes neither the parents nor the type.
        "redshift": "listagg({{ measure }}, {{ delimiter_text }})" + _WITHIN_GROUP,
        "fabric": "string_agg({{ measure }}, {{ delimiter_text }})" + _WITHIN_GROUP,
        "bigquery": (
            "string_agg({{ measure }}, {{ delimiter_text }} "
            + _ORDERED
            + "{{ ' limit ' ~ limit_num if limit_num }})"
        ),
        "trino athena": (
            "array_join({{ 'slice(' if limit_num }}array_agg({{ measure }} "
            + _ORDERED
            + "){{ ', 1, ' ~ limit_num ~ ')' if limit_num }}, {{ delimiter_text }})"
        ),
        "spark": (
            "array_join({{ 'slice(' if limit_num }}collect_list({{ measure }})"
            "{{ ', 1, ' ~ limit_num ~ ')' if limit_num }}, {{ delimiter_text }})"
        ),
    },
    # Arrays
    "array_construct(inputs=[], data_type=api.Column.translate_type('integer'))": {
        "default": "array[{{ inputs | join(', ') }}]{{ '::' ~ data_type ~ '[]' if not inputs }}",
        "redshift spark": "array({{ inputs | join(', ') }})",
        "snowflake": "array_construct({{ inputs | join(', ') }})",
        "bigquery": "{{ 'array<' ~ data_type ~ '>' if not inputs }}[{{ inputs | join(', ') }}]",
        "trino": "{{ 'array[' ~ inputs | join(', ') ~ ']' if inputs else 'null' }}",
        "athena": (
            "{% if inputs %}array[{{ inputs | join(', ') }}]"
            "{% else %}cast(array[] as array({{ data_type }})){% endif %}"
        ),
        "fabric": "json_array({{ inputs | join(', ') }})",
    },
    "array_concat(array_1, array_2)": {
        "default": "array_cat({{ array_1 }}, {{ array_2 }})",
        "redshift bigquery": "array_concat({{ array_1 }}, {{ array_2 }})",
        "spark trino athena": "concat({{ array_1 }}, {{ array_2 }})",
        # T-SQL's arrays are JSON text.
        "fabric": (
            "concat('[', concat_ws(',', nullif(trim('[]' from {{ array_1 }}), ''), "
            "nullif(trim('[]' from {{ array_2 }}), '')), ']')"
        ),
    },
    "array_append(array, new_element)": {
        "default": "array_append({{ array }}, {{ new_element }})",
        "redshift bigquery spark trino athena": (
            "{{ dbt.array_concat(array, dbt.array_construct([new_element])) }}"
        ),
        "fabric": "json_modify({{ array }}, 'append $', {{ new_element }})",
    },
    # Operators
    "equals(expr1, expr2)": {"default": "({{ expr1 }} = {{ expr2 }})"},
    "except()": {"default": "except", "bigquery": "except distinct"},
    "intersect()": {"default": "intersect", "bigquery": "intersect distinct"},
}
