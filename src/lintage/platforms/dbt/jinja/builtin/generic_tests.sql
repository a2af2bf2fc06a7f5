{# The generic tests. Each selects the rows that fail. #}

{% macro default__get_where_subquery(relation) %}
  {% set condition = config.get('where') %}
  {% set filtered = '(select * from ' ~ relation ~ ' where ' ~ condition ~ ') dbt_subquery' %}
  {{ return(filtered if condition else relation) }}
{% endmacro %}

{% macro default__test_not_null(model, column_name) %}
  select {{ '*' if should_store_failures() else column_name }}
  from {{ model }} where {{ column_name }} is null
{% endmacro %}

{% macro default__test_unique(model, column_name) %}
  select {{ column_name }} as unique_field, count(*) as n_records
  from {{ model }} group by {{ column_name }} having count({{ column_name }}) > 1
{% endmacro %}

{% macro default__test_accepted_values(model, column_name, values, quote=true) %}
  {%- set mark = "'" if quote else '' %}
  select {{ column_name }} as value_field, count(*) as n_records
  from {{ model }}
  where {{ column_name }} not in ({{ mark }}{{ values | join(mark ~ ', ' ~ mark) }}{{ mark }})
  group by {{ column_name }}
{% endmacro %}

{% macro default__test_relationships(model, column_name, to, field) %}
  select from_field from (select {{ column_name }} as from_field from {{ model }}) as referring
  where from_field is not null
    and not exists (select 1 from {{ to }} where {{ field }} = referring.from_field)
{% endmacro %}
