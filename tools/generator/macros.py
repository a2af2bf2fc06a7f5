"""The macros that generated projects are made with. PACKAGE stands for the package's name."""

# Every package has these.
SHARED = """
{# Jinja comments hide {% macro ghost() %} and {{ ref('ghost') }}. #}
{% macro cents(column, scale=2) -%}
    {{ return(adapter.dispatch('cents', 'PACKAGE')(column, scale)) }}
{%- endmacro %}

{% macro default__cents(column, scale) %}round({{ column }} / 100, {{ scale }}){% endmacro %}

{%- macro union_of(names) -%}
    {%- for name in names -%}
        select * from {{ ref(name) }} {{ 'union all' if not loop.last }}
    {% endfor -%}
{%- endmacro -%}

{% macro collect(found, name) %}{% do found.append(name) %}{% endmacro %}

{% macro mark(tag) %}{{ config(tags=[tag], meta={'marked_by': 'PACKAGE'}) }}{% endmacro %}

{% macro framed() %}({{ caller() }}){% endmacro %}

{% macro recent(column) %}
    {% if is_incremental() %} where {{ column }} > (select max({{ column }}) from {{ this }})
    {% endif %}
{% endmacro %}

{% macro distinct_values(relation, column) %}
    {% set result = run_query('select distinct ' ~ column ~ ' from ' ~ relation) %}
    {{ return(result.columns[0].values() if execute else []) }}
{% endmacro %}

{% macro audit(event) %}select '{{ event }}'{% endmacro %}

{% macro default__test_matches(model, other) %}
    select * from {{ model }} except select * from {{ other }}
{% endmacro %}

{% macro test_holds(model, expression) %}
    select * from {{ model }} where not ({{ expression }})
{% endmacro %}

{% macro only_for_tests() %}1{% endmacro %}

{% macro unused_in_PACKAGE() %}{% raw %}{% endmacro %}{% endraw %}{% endmacro %}
"""

GENERIC_TESTS = """
{% test in_range(model, column_name, low=0, high=none) %}
    select * from {{ model }} where {{ column_name }} < {{ low }} + {{ only_for_tests() }}
{% endtest %}

{% test is_advised(model, column_name) %}
    {{ config(severity='warn', tags=['advice'], meta={'advised_by': 'PACKAGE'}) }}
    select * from {{ model }} where {{ column_name }} is null
{% endtest %}

{% test matches(model, other, compare=[], options={}) -%}
    {{ return(adapter.dispatch('test_matches', 'PACKAGE')(model, other)) }}
{%- endtest %}

{% macro read_only_among_macros() %}1{% endmacro %}
"""

# A package has some of these. Of each group, it has one at most.
OPTIONAL = [
    [
        """{% macro generate_schema_name(custom_schema_name, node) -%}
            {{ generate_schema_name_for_env(custom_schema_name, node) }}
        {%- endmacro %}""",
        """{% macro generate_schema_name(custom_schema_name, node) -%}
            {%- if target.name == 'prod' and node.resource_type == 'model' -%}
                {{ custom_schema_name or node.fqn[1] }}
            {%- else -%} {{ target.schema }}_{{ node.package_name }}_{{ var('region') }}
            {%- endif -%}
        {%- endmacro %}""",
        """{% macro default__generate_schema_name(custom_schema_name, node) -%}
            {{ (custom_schema_name or 'PACKAGE') | upper }}
        {%- endmacro %}""",
    ],
    [
        """{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
            {{ custom_alias_name or node.name }}{{ '_' ~ node.version if node.version }}_PACKAGE
        {%- endmacro %}""",
        """{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
            {{ node.config.get('materialized') }}_{{ node.unique_id | replace('.', '_') }}
        {%- endmacro %}""",
    ],
    [
        """{% macro generate_database_name(custom_database_name=none, node=none) -%}
            {{ custom_database_name or env_var('SHOP_DATABASE', target.database) }}
        {%- endmacro %}""",
        """{% macro generate_database_name(custom_database_name=none, node=none) -%}
            {{ node.config.meta.get('owner', 'nobody') | lower }}
        {%- endmacro %}""",
    ],
    [
        """{% macro ref() %}
            {% set relation = builtins.ref(*varargs, **kwargs) %}
            {{ return(relation.include(database=false)) }}
        {% endmacro %}"""
    ],
    [
        """{% macro source(source_name, table_name) %}
            {% set relation = builtins.source(source_name, table_name) %}
            {{ return(api.Relation.create(schema='copy', identifier=relation.identifier)) }}
        {% endmacro %}"""
    ],
    ["{% macro apply_grants(relation, grant_config, should_revoke) %}{% endmacro %}"],
    ["{% macro duckdb__cents(column, scale) %}{{ config(tags='duck') }}1{% endmacro %}"],
    [
        """{% test not_null(model, column_name) %}
            select * from {{ model }} where {{ column_name }} is null
        {% endtest %}"""
    ],
    [
        """{% materialization lazy, adapter='duckdb', supported_languages=['sql'] %}
            {% call statement('main') %}{{ audit('lazy') }}{% endcall %}
            {{ return({'relations': [this]}) }}
        {% endmaterialization %}"""
    ],
]

# Ways for a model to read a parent. CALL is `ref('x')` or `source('x', 'y')`, and NAME is `'x'`.
READS_BY_CALL = [
    "select * from {{ CALL }}",
    "select * from {{CALL}}",
    "select * from {{- CALL -}} as parent",
    "select 1 -- not {{ CALL }}",
    "select 1 {# nor {{ CALL }} #}",
    "select '{% raw %}{{ CALL }}{% endraw %}'",
    "{% set parent = CALL %} select * from {{ parent.identifier }}",
    "{% set query %} select * from {{ CALL }} {% endset %} {{ query }}",
    "{% if execute %} select * from {{ CALL }} {% else %} select 1 {% endif %}",
    "select 1 {% if is_incremental() %} from {{ CALL }} {% endif %}",
    "select 1 {% if target.name == 'prod' %} from {{ CALL }} {% endif %}",
    "select 1 {% if var('wide', false) %} from {{ CALL }} {% endif %}",
    "select 1 {% if env_var('SHOP_MODE', 'quiet') == 'loud' %} from {{ CALL }} {% endif %}",
    "select 1 {% if config.get('materialized') %} from {{ CALL }} {% endif %}",
    "select {% for value in distinct_values(CALL, 'status') %}{{ value }},{% endfor %} 1",
    "select {% for column in adapter.get_columns_in_relation(CALL) %}a,{% endfor %} 1",
    "select * from {% call framed() %} select * from {{ CALL }} {% endcall %}",
    "{% call statement('s', fetch_result=true) %} select 1 from {{ CALL }} {% endcall %} select 1",
    "{% if load_relation(CALL) is none %} select 1 {% endif %}",
    "select {{ dbt.concat(['a', 'b']) }}, cast(1 as {{ dbt.type_string() }}) from {{ CALL }}",
]
READS_BY_NAME = [
    "{{ union_of([NAME]) }}",
    "{% set read = ref %} select * from {{ read(NAME) }}",
    "{% set found = [] %}{{ collect(found, NAME) }} select * from {{ ref(found[0]) }}",
    "{% for name in [NAME] %} select * from {{ ref(name) }} {% endfor %}",
    "select * from {{ ref(var('nothing', NAME)) }}",
    "select * from {{ ref(modules.re.sub('^x', '', 'x' ~ NAME)) }}",
    "{% set name %}{{ NAME }}{% endset %} select * from {{ ref(name) }}",
]
# What may follow a model's query.
ENDINGS = [
    "{{ recent('loaded_at') }}",
    "order by {{ cents('amount') }}",
    "{{ mark('marked') }}",
    "-- {{ var('region') }} {{ this.name }} {{ model.name }} {{ invocation_id }}",
    "-- {{ modules.datetime.datetime.now(modules.pytz.utc).year }} {{ run_started_at.year }}",
    "{{ config(tags=[var('region'), model.name[:5]]) }}",
    "{{ config({'meta': {'in': target.schema, 'since': var('since')}}) }}",
    "{{ log('read', info=false) }}",
]
