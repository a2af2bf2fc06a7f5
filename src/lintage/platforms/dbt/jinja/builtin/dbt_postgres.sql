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
