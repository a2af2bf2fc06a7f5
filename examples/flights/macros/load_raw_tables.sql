{% macro load_raw_tables() %}
    create schema if not exists raw;
    {% for table in ["flight_alerts", "priority_mapping", "status_mapping"] %}
        create table if not exists raw.{{ table }} as
        select * from read_csv('data/{{ table }}.csv');
    {% endfor %}
{% endmacro %}
