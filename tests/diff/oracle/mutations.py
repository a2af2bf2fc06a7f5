"""Edits to the project, of every kind that `diff` has to judge."""

import random
import re
from collections import defaultdict
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import NamedTuple

from tests.diff.oracle.project import FILES


class Mutation(NamedTuple):
    kind: str
    description: str
    # The new text of each edited file, or None for one that is deleted.
    edits: dict[str, str | None]

    @property
    def files(self):
        return {path: text for path, text in (FILES | self.edits).items() if text is not None}


TEXT_COLUMNS = {"status", "note", "name", "label", "city", "country", "digest"}
# By the sort of column: for each kind of mutation, what to make of its expression.
REWRITES = {
    "number": {
        "expression": ["({}) + 1", "nullif({}, 2)"],
        "retype with a cast": ["cast({} as bigint)", "cast({} as varchar)", "cast({} as double)"],
        "retype without a cast": ["({}) * 1.5", "({}) || ''"],
    },
    "text": {
        "expression": ["upper({})", "{} || 'x'"],
        "retype without a cast": ["length({})"],
    },
    "date": {
        "expression": ["{} + 1"],
        "retype with a cast": ["cast({} as timestamp)", "cast({} as varchar)"],
        "retype without a cast": ["{} + interval 1 hour", "year({})"],
    },
    "struct": {},
}

# By kind: the file's name, the text to find in it, and what replaces that.
REPLACEMENTS = {
    "renamed CTE": [
        ("status_pivot.sql", "counted", "tallied"),
        ("all_cities.sql", "select * from {{ ref('cities') }}",
         "with kept as (select * from {{ ref('cities') }}) select * from kept"),
    ],
    "renamed alias": [
        ("order_facts.sql", "buyer", "person"),
        ("city_hashes.sql", "whole", "entire"),
        ("order_queue.sql", "orders') }}", "orders') }} as queued"),
    ],
    "refactored macro": [
        ("with_tax.sql", "value", "net"),
        ("with_tax.sql", "({{ value }} * 2)", "{% set rate = 2 %}({{ value }} * {{ rate }})"),
        ("with_tax.sql", "({{ value }} * 2)", "{{ return('(' ~ value ~ ' * 2)') }}"),
        ("order_facts.sql", "{{ with_tax('paid.amount') }}", "(paid.amount * 2)"),
    ],
    "macro": [
        ("with_tax.sql", "* 2", "* 3"),
        ("with_tax.sql", "* 2", "* 2.5"),
        ("with_tax.sql", "* 2", "* rate"),
        ("with_tax.sql", "with_tax", "taxed"),
        ("at_least.sql", "{{ other }}", "{{ other }} and is_active"),
    ],
    "var": [
        ("dbt_project.yml", "large_quantity: 3", "large_quantity: 1"),
        ("dbt_project.yml", "unused: 1", "unused: 2"),
        ("dbt_project.yml", "large_quantity: 3, ", ""),
        ("order_facts.sql", "var('large_quantity')", "var('unused')"),
    ],
    "seed": [
        ("customers.csv", "Name2", "Other"),
        ("customers.csv", "Porto", "Braga"),
        ("customers.csv", "tier\n", "tier\n9,Name9,SE,Lund,1\n"),
        ("customers.csv", "1,Name1,NL,Breda,2\n", ""),
        ("customers.csv", "country,city", "city,country"),
        ("customers.csv", ",tier", ",level"),
    ],
    "filter": [
        ("stg_orders.sql", "quantity > 0", "quantity > 2"),
        ("stg_orders.sql", "where quantity > 0", ""),
        ("paid_orders.sql", "= 'paid'", "<> 'void'"),
        ("paid_orders.sql", "where status", "where state"),
        ("order_log.sql", "ordered_on > (", "ordered_on >= ("),
        ("order_log.sql", "max(ordered_on)", "min(ordered_on)"),
        ("order_log.sql", "where ordered_on", "where loaded_on"),
        ("status_pivot.sql", "orders') }}", "orders') }} where cents > 300"),
        ("all_cities.sql", "}}", "}} order by customer_id limit 3"),
    ],
    "join": [
        ("order_facts.sql", "inner join", "left join"),
        ("order_facts.sql", "on buyer.customer_id", "on buyer.tier"),
        ("order_facts.sql", "on buyer.customer_id", "on buyer.id"),
        ("order_facts.sql", "= paid.customer_id", "= paid.customer_id and buyer.tier > 1"),
        ("order_facts.sql", "    paid.customer_id,", "    customer_id,"),
    ],
    "grouping": [
        ("customer_totals.sql", "by customer_id", "by customer_id, large"),
        ("customer_totals.sql", "by customer_id", "by 1"),
        ("customer_totals.sql", "by customer_id", "by tier"),
        ("customer_totals.sql", "> 1", "> 3"),
        ("customer_totals.sql", "max(", "min("),
        ("customer_totals.sql", "max(", "sum("),
    ],
    "window": [
        ("order_facts.sql", "order by paid.order_id", "order by paid.order_id desc"),
        ("order_facts.sql", "partition by paid.customer_id", "partition by buyer.tier"),
    ],
    "union": [
        ("order_sizes.sql", "union all", "except"),
        ("order_sizes.sql", "order_id, large", "large, order_id"),
        ("order_sizes.sql", "large, 'paid'", "large"),
        ("order_sizes.sql", "large, 'paid'", "tier, 'paid'"),
    ],
    "pivot": [
        ("status_pivot.sql", "sum(quantity)", "max(quantity)"),
        ("status_pivot.sql", "'void'))", "'open'))"),
        ("status_pivot.sql", "'void'))", "'open' as void))"),
        ("status_pivot.sql", "quantity from counted", "quantity, cents from counted"),
    ],
    "struct field": [
        ("stg_customers.sql", "'city': city", "'town': city"),
        ("stg_customers.sql", "'country': country, ", ""),
        ("stg_customers.sql", "'city': city", "'city': city || 'x'"),
        ("stg_customers.sql", "'country': country", "'country': lower(country)"),
        ("stg_customers.sql", "'city': city", "'city': city, 'zone': tier"),
        ("stg_customers.sql", "'city': city", "'city': tier"),
        ("cities.sql", "address.city", "address.country"),
        ("cities.sql", "address.city", "address.street"),
    ],
    "whole row": [
        ("all_cities.sql", "*", "* exclude (name)"),
        ("all_cities.sql", "*", "*, 1 as extra"),
        ("all_cities.sql", "*", "* replace (tier + 1 as tier)"),
        ("all_cities.sql", "*", "name, tier, city, customer_id"),
        ("all_cities.sql", "*", "* exclude (customer_id)"),
        ("city_hashes.sql", "cast(whole as varchar)", "to_json(whole)"),
    ],
    "hook": [
        ("cities.sql", "tier = 1", "tier = 2"),
        ("cities.sql", "upper(city)", "lower(city)"),
        ("cities.sql", "update {{ this }} set city = upper(city)", "delete from {{ this }}"),
        ("cities.sql", "where tier", "where level"),
        ("order_facts.sql", "'table'", "'table', post_hook='update {{ this }} set large = 7'"),
        ("order_log.sql", "'ignore'", "'ignore', pre_hook='delete from {{ this }}'"),
    ],
    "config": [
        ("order_facts.sql", "'table'", "'view'"),
        ("order_facts.sql", "'table'", "'table', tags=['daily']"),
        ("order_facts.sql", "'table'", "'table', alias='facts'"),
        ("paid_orders.sql", "'ephemeral'", "'table'"),
        ("cities.sql", "'table'", "'view'"),
        ("order_log.sql", "'ignore'", "'ignore', unique_key='note'"),
        ("order_log.sql", "'ignore'", "'fail'"),
        ("order_log.sql", "'incremental'", "'table'"),
        ("order_queue.sql", "unique_key='order_id'", "unique_key='id'"),
        ("order_queue.sql", "'order_id'", "'order_id', incremental_strategy='append'"),
        ("order_ledger.sql", "tier > 0", "tier > 1"),
        ("order_ledger.sql", "tier > 0", "level > 0"),
    ],
    "snapshot setting": [
        ("order_history.sql", "['status']", "['cents']"),
        ("order_history.sql", "['status']", "['state']"),
        ("order_history.sql", "['status']", "'all'"),
        ("order_history.sql", "unique_key='order_id'", "unique_key='id'"),
    ],
    "test argument": [
        ("order_facts.yml", "other: amount", "other: tier"),
        ("order_facts.yml", "other: amount", "other: net"),
        ("order_facts.yml", "place > 0", "spot > 0"),
        ("cities.yml", "field: customer_id", "field: id"),
    ],
    "contract": [
        ("customer_totals.yml", "bigint", "integer"),
        ("customer_totals.yml", "  - {name: orders, data_type: bigint}\n", ""),
    ],
    # These can break only readers outside the project.
    "promise": [
        ("customer_totals.yml", "enforced: true", "enforced: false"),
        ("customer_totals.yml", "public", "protected"),
        ("status_pivot.sql", "with counted", "{{ config(alias='statuses') }} with counted"),
    ],
}  # fmt: skip


def replacements():
    paths = {PurePosixPath(path).name: path for path in FILES}
    for kind, cases in REPLACEMENTS.items():
        for name, old, new in cases:
            text = FILES[paths[name]]
            assert old in text, (name, old)
            edits = {paths[name]: text.replace(old, new)}
            yield Mutation(kind, f"{name}: {old!r} to {new!r}", edits)


def file_mutations(path):
    sql, name = FILES[path], PurePosixPath(path).stem
    commented = sql.replace("select", "-- Why.\n{# How. #}select /* What. */", 1)
    yield Mutation("comment", name, {path: commented})
    yield Mutation("layout", name, {path: sql.replace("\n    ", " ").replace("select", "SELECT")})
    if path.startswith("models/"):
        yield Mutation("moved model", name, {path: None, f"models/moved/{name}.sql": sql})
        kind = "promise" if name == "customer_totals" else "removed model"
        removed = {other: None for other in FILES if PurePosixPath(other).stem == name}
        yield Mutation(kind, f"{name} removed", removed)


def sort_of(column):
    if column in TEXT_COLUMNS:
        return "text"
    return {"ordered_on": "date", "address": "struct"}.get(column, "number")


def column_mutations(path):
    block = re.search(r"(^    .*\n)+", FILES[path], re.MULTILINE)
    if not block:
        return
    columns = [line.strip().removesuffix(",") for line in block[0].splitlines()]

    def mutation(kind, description, new_columns):
        sql = FILES[path].replace(block[0], "    " + ",\n    ".join(new_columns) + "\n")
        return Mutation(kind, f"{PurePosixPath(path).stem}: {description}", {path: sql})

    yield mutation("added column", "first", ["7 as extra", *columns])
    yield mutation("added column", "last", [*columns, "7 as extra"])
    for position, column in enumerate(columns):
        before, after = columns[:position], columns[position + 1 :]
        name = re.split(r"[ .]", column)[-1]
        expression = column.removesuffix(f" as {name}")
        yield mutation("dropped column", name, before + after)
        if before:
            yield mutation("reordered columns", f"{name} first", [column, *before, *after])
        edited = [
            ("renamed column", f"{expression} as {name}_2"),
            ("letter case", f'{expression} as "{name.upper()}"'),
        ]
        for kind, templates in REWRITES[sort_of(name)].items():
            edited += [(kind, f"{form.format(expression)} as {name}") for form in templates]
        for kind, new_column in edited:
            yield mutation(kind, new_column, [*before, new_column, *after])


def seeded_mutations():
    """Every mutation, in a fixed random order in which the kinds take turns."""
    mutations = list(replacements())
    for path in FILES:
        if path.endswith(".sql") and not path.startswith("macros/"):
            mutations += [*file_mutations(path), *column_mutations(path)]
    by_kind = defaultdict(list)
    for mutation in mutations:
        by_kind[mutation.kind].append(mutation)
    for kind, group in by_kind.items():
        random.Random(kind).shuffle(group)
    return [mutation for turn in zip_longest(*by_kind.values()) for mutation in turn if mutation]
