{# Snowflake's try_cast takes only text, and not every type. #}
{% macro snowflake__safe_cast(field, type) %}
  {%- set kind = type | lower %}
  {%- if kind in ('geography', 'geometry') %}
    try_to_{{ kind }}({{ field }})
  {%- elif kind == 'variant' %}
    {{ dbt.cast(field, type) }}
  {%- else %}
    try_cast({{ dbt.string_literal(field) if field is number else field }} as {{ type }})
  {%- endif %}
{% endmacro %}
