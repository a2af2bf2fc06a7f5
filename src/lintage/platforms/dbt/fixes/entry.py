"""What a dataset's YAML entry says now, whatever it said when dbt last parsed it."""

from typing import Any

from msgspec import Struct
from yaml import Node, ScalarNode

from lintage.files.yaml_edit.document import Document
from lintage.files.yaml_nodes import (
    is_blank,
    items_of,
    named_items,
    pairs_of,
    text_of,
    texts_of,
    value_at,
)
from lintage.model import Column, Constraint, Dataset, Test, normalize_name

TEST_KEYS = ("data_tests", "tests")


class Entry(Struct, eq=False):
    """`version` is the part of a versioned model's entry that is this dataset's own."""

    dataset: Dataset
    document: Document
    node: Node
    version: Node | None = None

    @property
    def own(self) -> Node:
        return self.version or self.node

    def columns(self) -> dict[str, Node]:
        """By folded name. A version has those of the model that it includes, and its own."""
        shared, (include, exclude) = listed_columns(self.node), self.choice()
        if include is not None or exclude:
            names = (shared.keys() if include is None else include) - exclude
            shared = {name: it for name, it in shared.items() if name in names}
        return shared | listed_columns(self.version)

    def choice(self) -> tuple[set[str] | None, set[str]]:
        """The model's columns that a version includes (None for all), and those it excludes."""
        for item in items_of(value_at(self.version, "columns")):
            include, exclude = value_at(item, "include"), value_at(item, "exclude")
            if include or exclude:
                whole = not include or text_of(include) in ("all", "*")
                included = None if whole else set(map(normalize_name, texts_of(include)))
                return included, set(map(normalize_name, texts_of(exclude)))
        return None, set()

    @property
    def has_contract(self) -> bool:
        for node in (self.version, self.node):
            if stated := text_of(value_at(node, "config", "contract", "enforced")):
                return stated.lower() not in ("false", "no", "off") or self.dataset.has_contract
        return self.dataset.has_contract

    @property
    def tests_holder(self) -> Node:
        """A version's own tests take the place of the model's."""
        return self.own if any(value_at(self.own, key) for key in TEST_KEYS) else self.node

    def as_written(self) -> Dataset:
        """Its columns, constraints and tests, for what `model.keys` can tell from them."""
        columns = list(self.columns().values())
        tests = _tests(self.tests_holder, None)
        tests += [it for node in columns for it in _tests(node, text_of(value_at(node, "name")))]
        return Dataset(
            self.dataset.unique_id,
            self.dataset.name,
            columns=[
                Column(text_of(value_at(it, "name")), constraints=_constraints(it))
                for it in columns
            ],
            constraints=_constraints(self.version) or _constraints(self.node),
            all_tests=tests,
        )


def is_templated(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def listed_columns(node: Node | None) -> dict[str, Node]:
    return {normalize_name(name): item for name, item in named_items(value_at(node, "columns"))}


def has_tests(node: Node | None) -> bool:
    return not all(is_blank(value_at(node, key)) for key in TEST_KEYS)


def _constraints(node: Node | None) -> list[Constraint]:
    return [
        Constraint(
            text_of(value_at(it, "type")),
            expression=text_of(value_at(it, "expression")),
            columns=texts_of(value_at(it, "columns")),
        )
        for it in items_of(value_at(node, "constraints"))
    ]


def _tests(node: Node, column: str | None) -> list[Test]:
    tests = []
    for item in (it for key in TEST_KEYS for it in items_of(value_at(node, key))):
        name, body = text_of(value_at(item, "test_name") or item), item
        if not name:
            name, body = next(iter(pairs_of(item).items()), ("", item))
        arguments: dict[str, Any] = {
            key: text_of(it) if isinstance(it, ScalarNode) else texts_of(it)
            for key, it in (pairs_of(body) | pairs_of(value_at(body, "arguments"))).items()
        }
        on = column or str(arguments.get("column_name") or "") or None
        tests.append(Test("", name, type=name.rpartition(".")[2], kwargs=arguments, column_name=on))
    return tests
