"""A small dbt project with real rows, for dbt to build and Lintage to judge.

A line that is indented by four spaces is one output column: the mutations rely on that.
"""

import random

CHANCE = random.Random(15)
STATUSES = ("paid", "paid", "open", "void")
PLACES = ("NL,Delft", "NL,Breda", "PT,Porto", "SE,Lund")


def insert_orders(ids):
    rows = [
        f"({order_id}, {CHANCE.randint(1, 9)}, '{CHANCE.choice(STATUSES)}', {CHANCE.randint(1, 6)},"
        f" {CHANCE.randint(50, 900)}, date '2024-01-01' + {order_id // 2}, 'note {order_id % 5}')"
        for order_id in ids
    ]
    return f"insert into raw.orders values {', '.join(rows)};"


FIRST_LOAD = """create schema raw;
create table raw.orders (id integer, customer_id integer, status varchar, quantity integer,
    cents integer, ordered_on date, note varchar);""" + insert_orders(range(1, 31))
# Gives incremental models and the snapshot something to do in the second build.
SECOND_LOAD = "update raw.orders set status = 'paid' where id % 4 = 0;" + insert_orders(
    range(31, 51)
)
# Their tables keep what earlier builds wrote. No model reads them.
STATEFUL = ["order_log", "order_queue", "order_ledger", "customer_log", "order_history"]

FILES = {
    "dbt_project.yml": """name: shop
profile: shop
vars: {large_quantity: 3, unused: 1}
data_tests: {+severity: warn}
""",
    "profiles.yml": """shop:
  target: dev
  outputs: {dev: {type: duckdb, path: shop.duckdb, threads: 1, keep_open: false}}
""",
    "seeds/customers.csv": "id,name,country,city,tier\n"
    + "".join(
        f"{number},Name{number},{PLACES[number % 4]},{number % 3 + 1}\n" for number in range(1, 9)
    ),
    "macros/with_tax.sql": "{% macro with_tax(value) %}({{ value }} * 2){% endmacro %}\n",
    "macros/at_least.sql": """{% test at_least(model, column_name, other) %}
select * from {{ model }} where {{ column_name }} < {{ other }}
{% endtest %}
""",
    "models/sources.yml": """sources:
- name: raw
  tables:
  - name: orders
    columns:
    - {name: id, data_type: integer}
    - {name: customer_id, data_type: integer}
    - {name: status, data_type: varchar}
    - {name: quantity, data_type: integer}
    - {name: cents, data_type: integer}
    - {name: ordered_on, data_type: date}
    - {name: note, data_type: varchar}
""",
    "models/stg_orders.sql": """select
    id as order_id,
    customer_id,
    status,
    quantity,
    cents,
    ordered_on,
    note
from {{ source('raw', 'orders') }}
where quantity > 0
""",
    "models/stg_customers.sql": """select
    id as customer_id,
    name,
    tier,
    {'country': country, 'city': city} as address
from {{ ref('customers') }}
""",
    "models/paid_orders.sql": """{{ config(materialized='ephemeral') }}
select
    order_id,
    customer_id,
    quantity,
    quantity * cents as amount
from {{ ref('stg_orders') }}
where status = 'paid'
""",
    "models/order_facts.sql": """{{ config(materialized='table') }}
with paid as (select * from {{ ref('paid_orders') }})
select
    paid.order_id,
    paid.customer_id,
    buyer.tier,
    paid.amount,
    {{ with_tax('paid.amount') }} as gross,
    case when paid.quantity > {{ var('large_quantity') }} then 1 else 0 end as large,
    row_number() over (partition by paid.customer_id order by paid.order_id) as place
from paid
inner join {{ ref('stg_customers') }} as buyer on buyer.customer_id = paid.customer_id
""",
    "models/order_facts.yml": """models:
- name: order_facts
  columns:
  - name: gross
    data_tests:
    - at_least: {arguments: {other: amount}, config: {where: place > 0}}
""",
    "models/customer_totals.sql": """{{ config(materialized='table') }}
select
    customer_id,
    count(*) as orders,
    max(gross) as largest
from {{ ref('order_facts') }}
group by customer_id
having count(*) > 1
""",
    "models/customer_totals.yml": """models:
- name: customer_totals
  config: {access: public, contract: {enforced: true}}
  columns:
  - {name: customer_id, data_type: integer}
  - {name: orders, data_type: bigint}
  - {name: largest, data_type: integer}
""",
    "models/order_sizes.sql": """select
    order_id,
    quantity,
    'all' as label
from {{ ref('stg_orders') }}
union all
select order_id, large, 'paid' from {{ ref('order_facts') }}
""",
    "models/status_pivot.sql": """with counted as (
  select customer_id, status, quantity, cents from {{ ref('stg_orders') }}
)
select
    customer_id,
    paid as paid_quantity,
    void as void_quantity
from (select customer_id, status, quantity from counted)
pivot (sum(quantity) for status in ('paid', 'void'))
""",
    "models/cities.sql": """{{ config(materialized='table',
  post_hook="update {{ this }} set city = upper(city) where tier = 1") }}
select
    customer_id,
    address.city as city,
    tier,
    lower(name) as name
from {{ ref('stg_customers') }}
""",
    "models/cities.yml": """models:
- name: cities
  columns:
  - name: customer_id
    data_tests:
    - relationships: {arguments: {to: "ref('stg_customers')", field: customer_id}}
""",
    "models/all_cities.sql": "select * from {{ ref('cities') }}\n",
    "models/city_hashes.sql": """select
    whole.customer_id,
    md5(cast(whole as varchar)) as digest
from {{ ref('all_cities') }} as whole
""",
    "models/exposures.yml": """exposures:
- {name: board, type: dashboard, owner: {name: Sales}, depends_on: ["ref('status_pivot')"]}
""",
    "models/order_log.sql": """{{ config(materialized='incremental', on_schema_change='ignore') }}
select
    order_id,
    quantity,
    ordered_on,
    note
from {{ ref('stg_orders') }}
{% if is_incremental() %}where ordered_on > (select max(ordered_on) from {{ this }}){% endif %}
""",
    "models/order_queue.sql": """{{ config(materialized='incremental', on_schema_change='fail',
  unique_key='order_id') }}
select
    order_id,
    amount,
    quantity
from {{ ref('paid_orders') }}
""",
    "models/order_ledger.sql": """{{ config(materialized='incremental', unique_key='order_id',
  on_schema_change='append_new_columns', incremental_predicates=['tier > 0']) }}
select
    order_id,
    tier,
    gross
from {{ ref('order_facts') }}
""",
    "models/customer_log.sql": """{{ config(materialized='incremental', unique_key='customer_id',
  on_schema_change='sync_all_columns') }}
select
    customer_id,
    tier,
    address.country as country
from {{ ref('stg_customers') }}
""",
    "snapshots/order_history.sql": """{% snapshot order_history %}
{{ config(unique_key='order_id', strategy='check', check_cols=['status']) }}
select
    order_id,
    status,
    cents
from {{ ref('stg_orders') }}
{% endsnapshot %}
""",
}
