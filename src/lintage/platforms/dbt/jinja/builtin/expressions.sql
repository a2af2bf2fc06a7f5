{# Cross-database SQL that is too long for the tables of spellings. #}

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

{# `datediff` counts boundaries. Where its weeks start on Sunday, a day is added to get a Monday. #}
{% macro _start_of(datepart, date) -%}
  {%- set from_sunday = datepart == 'week' and adapter.type() not in ('trino', 'athena', 'databricks') -%}
  {%- set shift = " + interval '1' day" if from_sunday else '' -%}
  date_trunc('{{ datepart }}', cast({{ date }} as timestamp){{ shift }})
{%- endmacro %}

{% macro default_last_day(date, datepart) -%}
  {%- set next_start = dbt.dateadd(datepart, 1, dbt.date_trunc(datepart, date)) -%}
  cast({{ dbt.dateadd('day', -1, next_start) }} as date)
{%- endmacro %}

{# As in dbt, days and weeks are integers, and the other parts are doubles. #}
{% macro postgres__datediff(first_date, second_date, datepart) %}
  {%- set first, second = dbt._start_of(datepart, first_date), dbt._start_of(datepart, second_date) %}
  {%- set months = {'year': 12, 'quarter': 3, 'month': 1}.get(datepart) %}
  {%- set days = {'week': 7, 'day': 1}.get(datepart) %}
  {%- if months %}
    {%- set age = 'age(' ~ second ~ ', ' ~ first ~ ')' %}
    ((date_part('year', {{ age }}) * 12 + date_part('month', {{ age }})) / {{ months }})
  {%- elif days %}
    ((cast({{ second }} as date) - cast({{ first }} as date)) / {{ days }})
  {%- else %}
    round(date_part('epoch', {{ second }} - {{ first }}) / date_part('epoch', interval '1 {{ datepart }}'))
  {%- endif %}
{% endmacro %}

{% macro default__get_powers_of_two(upper_bound) %}
  {{ return('{:b}'.format(upper_bound | round(0, 'ceil') | int - 1) | length) }}
{% endmacro %}

{# Each join has a condition, so that no model is blamed for a cross join in here. #}
{% macro default__generate_series(upper_bound) %}
  {%- set places = range(1, dbt.get_powers_of_two(upper_bound)) %}
  {%- set digits = '(select 0 as digit union all select 1 as digit)' %}
  select generated_number from (
    select power(2, 0) + bit_0.digit
      {% for place in places %} + bit_{{ place }}.digit * power(2, {{ place }}){% endfor %}
      as generated_number
    from {{ digits }} as bit_0
    {% for place in places %}
      join {{ digits }} as bit_{{ place }}
        on bit_0.digit + bit_{{ place }}.digit * {{ 2 ** place }} < {{ upper_bound }}
    {% endfor %}
  ) as numbers
  where generated_number <= {{ upper_bound }}
{% endmacro %}

{% macro duckdb__generate_series(upper_bound) %}
  select generated_number from generate_series(1, {{ upper_bound }}) as numbers(generated_number)
{% endmacro %}

{# dbt asks the warehouse how long the series must be. A fixed length gives the same column. #}
{% macro default__date_spine(datepart, start_date, end_date) %}
  {%- set step = 'cast(generated_number - 1 as integer)' %}
  select {{ dbt.dateadd(datepart, step, start_date) }} as date_{{ datepart }}
  from ({{ dbt.generate_series(65536) }}) as steps
  where generated_number <= {{ dbt.datediff(start_date, end_date, datepart) }}
{% endmacro %}

{% macro trino__date_spine(datepart, start_date, end_date) %}
  {{ dbt.default__date_spine(datepart, dbt.cast(start_date, 'date'), dbt.cast(end_date, 'date')) }}
{% endmacro %}
