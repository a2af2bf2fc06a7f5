{# Spark has no databases above its schemas, but Databricks has catalogs. #}
{% macro spark__generate_database_name(custom_database_name=none, node=none) %}
  {{ return(none) }}
{% endmacro %}
