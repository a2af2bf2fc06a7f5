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

{# dbt counts the boundaries between two times, and starts a week on Sunday. #}
{% macro _start_of(datepart, date) -%}
  {%- set shift = " + interval '1' day" if datepart == 'week' else '' -%}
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

{% macro default__generate_series(upper_bound) %}
  {%- set places = range(dbt.get_powers_of_two(upper_bound)) %}
  select generated_number from (
    select 1 {% for place in places %} + bit_{{ place }}.digit * power(2, {{ place }}){% endfor %}
      as generated_number
    from {% for place in places %}{{ 'cross join' if place }}
      (select 0 as digit union all select 1 as digit) as bit_{{ place }}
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
