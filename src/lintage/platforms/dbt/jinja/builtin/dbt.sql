{# Each `default__x` also defines `x`, with the same parameters, which dispatches. #}

{# Where a node is built. #}

{% macro default__generate_database_name(custom_database_name=none, node=none) -%}
  {{ target.database if custom_database_name is none else custom_database_name }}
{%- endmacro %}

{% macro default__generate_schema_name(custom_schema_name=none, node=none) -%}
  {{ target.schema }}{{ '' if custom_schema_name is none else '_' ~ custom_schema_name | trim }}
{%- endmacro %}

{% macro generate_schema_name_for_env(custom_schema_name, node) -%}
  {%- set uses_custom = target.name == 'prod' and custom_schema_name is not none -%}
  {{ custom_schema_name | trim if uses_custom else target.schema }}
{%- endmacro %}

{% macro default__generate_alias_name(custom_alias_name=none, node=none) -%}
  {%- set suffix = '_v' ~ node.version | replace('.', '_') if node.version else '' -%}
  {{ custom_alias_name | trim if custom_alias_name else node.name ~ suffix }}
{%- endmacro %}

{# How it is built. #}

{% macro is_incremental() %}{{ return(false) }}{% endmacro %}

{% macro should_full_refresh() %}
  {% set stated = config.get('full_refresh') %}
  {{ return(flags.FULL_REFRESH if stated is none else stated) }}
{% endmacro %}

{% macro should_store_failures() %}{{ return(config.get('store_failures') or false) }}{% endmacro %}

{% macro set_sql_header(config) %}{{ config.set('sql_header', caller()) }}{% endmacro %}

{% macro make_hook_config(sql, inside_transaction) -%}
  {{ tojson(dict(sql=sql, transaction=inside_transaction)) }}
{%- endmacro %}

{% macro before_begin(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}

{% macro in_transaction(sql) %}{{ make_hook_config(sql, true) }}{% endmacro %}

{% macro after_commit(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}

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

{# Dates and series. #}

{# dbt counts the boundaries between two times, and starts a week on Sunday. #}
{% macro _start_of(datepart, date) -%}
  {%- set shift = " + interval '1' day" if datepart == 'week' else '' -%}
  date_trunc('{{ datepart }}', cast({{ date }} as timestamp){{ shift }})
{%- endmacro %}

{% macro default_last_day(date, datepart) -%}
  {%- set next_start = dbt.dateadd(datepart, 1, dbt.date_trunc(datepart, date)) -%}
  cast({{ dbt.dateadd('day', -1, next_start) }} as date)
{%- endmacro %}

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

{# dbt asks the warehouse how long the series must be. A fixed length gives the same column. #}
{% macro default__date_spine(datepart, start_date, end_date) %}
  {%- set step = 'cast(generated_number - 1 as integer)' %}
  select {{ dbt.dateadd(datepart, step, start_date) }} as date_{{ datepart }}
  from ({{ dbt.generate_series(65536) }}) as steps
  where generated_number <= {{ dbt.datediff(start_date, end_date, datepart) }}
{% endmacro %}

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
