{# Queries that a template runs. #}

{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') -%}
  {%- if execute -%}
    {%- set response, table = adapter.execute(caller(), fetch=fetch_result) -%}
    {%- do store_result(name, response=response, agate_table=table) -%}
  {%- endif -%}
{%- endmacro %}

{% macro noop_statement(name=none, message=none, code=none, rows_affected=none, res=none) -%}
  {%- do caller() -%}
  {%- do store_result(name, response=message, agate_table=res) -%}
{%- endmacro %}

{% macro run_query(sql) %}
  {% call statement('run_query_statement', fetch_result=true) %}{{ sql }}{% endcall %}
  {{ return(load_result('run_query_statement').table) }}
{% endmacro %}

{% macro default__get_columns_in_query(select_sql) %}
  {{ return(run_query(select_sql).column_names | list if execute else []) }}
{% endmacro %}

{% macro default__get_intervals_between(start_date, end_date, datepart) %}
  {% set rows = run_query('select ' ~ dbt.datediff(start_date, end_date, datepart)) %}
  {{ return(rows[0][0] if rows else 1) }}
{% endmacro %}

{# Relations. #}

{% macro load_cached_relation(relation) %}
  {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}
{% endmacro %}

{% macro load_relation(relation) %}{{ return(load_cached_relation(relation)) }}{% endmacro %}

{% macro default__get_or_create_relation(database, schema, identifier, type) %}
  {% set found = adapter.get_relation(database, schema, identifier) %}
  {{ return((true, found) if found else (false, api.Relation.create(database, schema, identifier, type))) }}
{% endmacro %}

{% macro default__make_temp_relation(base_relation, suffix='__dbt_tmp') %}
  {{ return(base_relation.replace_path(identifier=base_relation.identifier ~ suffix)) }}
{% endmacro %}

{% macro default__get_columns_in_relation(relation) %}
  {{ return(adapter.get_columns_in_relation(relation)) }}
{% endmacro %}

{% macro get_quoted_csv(column_names) -%}
  {% for name in column_names %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro default__create_table_as(temporary, relation, compiled_code, language='sql') %}
  create {{ 'temporary' if temporary }} table {{ relation }} as {{ compiled_code }}
{% endmacro %}

{% macro default__create_view_as(relation, sql) %}
  create view {{ relation }} as {{ sql }}
{% endmacro %}

{% macro default__create_schema(relation) %}
  {% do run_query('create schema if not exists ' ~ relation.without_identifier()) %}
{% endmacro %}

{% macro default__drop_schema(relation) %}
  {% do run_query('drop schema if exists ' ~ relation.without_identifier()) %}
{% endmacro %}

{% macro default__truncate_relation(relation) %}
  {% do run_query('truncate table ' ~ relation) %}
{% endmacro %}

{% macro default__drop_relation(relation) %}
  {% do run_query('drop ' ~ relation.type ~ ' if exists ' ~ relation) %}
{% endmacro %}

{% macro drop_relation_if_exists(relation) %}
  {% if relation is not none %}{% do adapter.drop_relation(relation) %}{% endif %}
{% endmacro %}
