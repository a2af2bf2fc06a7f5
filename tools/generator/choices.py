"""The random parts of a YAML entry: config, descriptions, columns and tests."""

import random
from collections.abc import Sequence
from datetime import date
from itertools import count
from typing import Any, TypeVar

T = TypeVar("T")
Entry = dict[str, Any]

COLUMNS = ("id", "status", "amount", "loaded_at", "Order Date", "größe", "email", "on")
_TAGS = ("daily", "finance", "pii", "core", "{{ 'made' ~ '_up' }}", "{{ target.name }}")
_META: Entry = {
    "owner": ["Ana", "Bo"],
    "tier": [1, 2.5, None],
    "reviewed": [True, date(2024, 1, 31)],
    "limits": [{"rows": 10}, {"bytes": [1, "{{ 1 + 1 }}"]}],
    "description": ["In {{ env_var('SHOP_MODE', 'quiet') }} mode", "Two\nlines\n"],
    "count": ["{{ '3' | as_number }}", "{{ 3 | as_text }}", "{{ '[1]' | as_native }}"],
}
_DESCRIPTIONS = (
    "One row per order.",
    "Two\nlines.\n",
    "Größe: 10 € {not Jinja}",
    "",
    "{{ doc('shared') }}",
    "{{ doc('PACKAGE', 'shared') }} And more.\n",
    '{{ doc("about_PACKAGE") }}',
    "Built for {{ target.name }} in {{ var('region') }}.",
    "{{- 'Chosen.' if true }} {# Unseen. #}",
    "{{ 42 }}",
)


class Choices(random.Random):
    """One project's source of chance."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._numbers = count(1)
        # Whether a test's arguments stand under `arguments`, as dbt's newer flag asks.
        self.nests_arguments = self.chance(0.7)
        # dbt fails on a test that versions share, if it has a `name` or a `test_name`.
        self.is_for_versions = False
        # The packages whose generic tests can be named.
        self.namespaces: list[str] = []
        # Calls to `ref` and `source` that any node may make.
        self.parents: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def name(self, prefix: str) -> str:
        return f"{prefix}_{next(self._numbers)}"

    def some(self, items: Sequence[T], most: int) -> list[T]:
        return self.sample(items, self.randint(0, min(most, len(items))))

    def some_of(self, probability: float, /, **options: Sequence[Any]) -> Entry:
        """Each key with this probability, and with one of its values."""
        return {
            key: self.choice(values) for key, values in options.items() if self.chance(probability)
        }

    def meta(self) -> Entry:
        return self.some_of(0.4, **_META)

    def labels(self) -> Entry:
        tags = [self.choice(_TAGS), self.some(_TAGS, 3)]
        return self.some_of(0.4, tags=tags, meta=[self.meta()])

    def listed_labels(self) -> Entry:
        """For where dbt would take one tag, outside a list, for a list of letters."""
        return self.some_of(0.4, tags=[self.some(_TAGS, 2)], meta=[self.meta()])

    def described(self, name: str) -> Entry:
        return {"name": name} | self.some_of(0.7, description=_DESCRIPTIONS)

    def node_config(self) -> Entry:
        """What may be set on any model, seed or snapshot, wherever config is written."""
        hooks = ["select 1", ["{{ audit('hook') }}", {"sql": "select 2", "transaction": False}]]
        return self.labels() | self.some_of(
            0.15,
            schema=["marts", "{{ env_var('SHOP_MODE', 'quiet') }}", None],
            database=["archive"],
            docs=[{"show": False}, {"node_color": "red"}],
            persist_docs=[{"relation": True}, {"columns": True}],
            grants=[{"select": ["ana"]}, {"+select": ["bo"]}, {"+insert": "cy"}],
            quoting=[{"identifier": False}, {"schema": False}],
            pre_hook=hooks,
            post_hook=hooks,
            full_refresh=[False, "{{ (target.name == 'dev') | as_bool }}"],
            event_time=["loaded_at"],
        )

    def test_config(self) -> Entry:
        labels = self.labels()
        labels.get("meta", {}).pop("reviewed", None)  # dbt fails on a date here.
        return labels | self.some_of(
            0.2,
            severity=["warn", "ERROR", "{{ 'warn' if target.name == 'dev' else 'error' }}"],
            where=["amount > 0", "status = '{{ var('region') }}'"],
            limit=[10],
            warn_if=[">5"],
            store_failures=[True, False],
            store_failures_as=["view", "ephemeral"],
            schema=["failures"],
            enabled=[True, True, False],
        )

    def columns(self) -> list[Entry]:
        return [self._column(name) for name in self.some(COLUMNS, 6)]

    def table_tests(self) -> Entry:
        long_expression = " and ".join(f"{name} is not null" for name in COLUMNS)
        tests = [
            self._test("holds", expression=self.choice(["amount > 0", long_expression])),
            self._test("unique", column_name="id || '-' || status"),
        ]
        if self.parents:
            other = self.choice(self.parents)
            tests.append(
                self._test(
                    "matches",
                    other=self.choice([other, f"{{{{ {other} }}}}"]),
                    compare=self.some(COLUMNS, 2),
                    options={"b": [1, None], "a": {"since": date(2024, 1, 31)}},
                )
            )
        return self._listed(self.some(tests, 2))

    def _column(self, name: str) -> Entry:
        tests = [
            self._test("unique"),
            self._test("not_null"),
            self._test("is_advised"),
            self._test("accepted_values", values=["a b", 1, True, None, 1.5], quote=False),
            self._test("in_range", low=self.choice([0, -1.5, "{{ var('floor', 0) }}"]), high=None),
        ]
        if self.parents:
            tests.append(self._test("relationships", to=self.choice(self.parents), field="id"))
        column = self.described(name) | self._listed(self.some(tests, 2))
        column |= self.some_of(0.3, data_type=["integer", "varchar(9)"], quote=[True, False])
        labels = self.listed_labels()
        return column | self.choice([labels, {"config": labels}])

    def _listed(self, tests: list[Any]) -> Entry:
        return {self.choice(["tests", "data_tests"]): tests} if tests else {}

    def _test(self, kind: str, **arguments: Any) -> str | Entry:
        is_custom = kind in ("holds", "matches", "in_range", "is_advised")
        if is_custom and self.chance(0.5):
            kind = f"{self.choice(self.namespaces)}.{kind}"
        if arguments and self.nests_arguments:
            arguments = {"arguments": arguments}
        if self.chance(0.4):
            config = self.test_config()
            arguments |= self.choice([{"config": config}, config])
        arguments |= self.some_of(0.1, description=_DESCRIPTIONS)
        if not self.is_for_versions:
            arguments |= self.some_of(0.1, name=[self.name("named")])
        if not arguments:
            return kind
        if not self.is_for_versions and self.chance(0.1):
            return {"test_name": kind, **arguments}
        return {kind: arguments}
