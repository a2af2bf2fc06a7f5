{% macro duckdb__generate_series(upper_bound) %}
  select generated_number from generate_series(1, {{ upper_bound }}) as numbers(generated_number)
{% endmacro %}

{# It makes views of files for other models to read, and writes no SQL. #}
{% macro register_upstream_external_models() %}{% endmacro %}
