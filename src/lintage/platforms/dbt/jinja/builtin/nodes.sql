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

{# Spark has no databases above its schemas, but Databricks has catalogs. #}
{% macro spark__generate_database_name(custom_database_name=none, node=none) %}
  {{ return(none) }}
{% endmacro %}

{% macro databricks__generate_database_name(custom_database_name=none, node=none) %}
  {{ return(target.database if custom_database_name is none else custom_database_name) }}
{% endmacro %}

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

{# It makes views of files for other models to read, and writes no SQL. #}
{% macro register_upstream_external_models() %}{% endmacro %}
