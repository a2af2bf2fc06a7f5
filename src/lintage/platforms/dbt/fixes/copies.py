"""Copying descriptions and marks of personal data down to columns that are plain copies."""

from collections.abc import Callable, Mapping

from msgspec import Struct
from yaml import Node, ScalarNode

from lintage.files.yaml_edit.document import Document, Unsafe
from lintage.files.yaml_edit.nodes import new, same
from lintage.files.yaml_nodes import children, is_blank, pairs_of, text_of, texts_of, value_at
from lintage.model import Column, Dataset, Subject, normalize_name
from lintage.model.graph import components
from lintage.model.pii import is_marked
from lintage.platforms.dbt.fixes.entry import Entry, is_templated
from lintage.platforms.dbt.fixes.plan import Plan

_Key = tuple[str, str]


class _Fact(Struct):
    """A description, a tag, or the value of the meta `key`. `document` is where it is written."""

    node: Node
    document: Document | None = None
    key: str | None = None

    def copy(self) -> Node:
        if not all(isinstance(it, ScalarNode) for it in children(self.node)):
            raise Unsafe("the original is nested")
        return self.document.copy_of(self.node) if self.document else self.node


class Copies:
    """A fact passes through a column that lacks it, so a chain needs one run and no edit."""

    def __init__(self, plan: Plan, is_placeholder: Callable[[str], bool]) -> None:
        self._plan, self._is_placeholder = plan, is_placeholder
        self._descriptions: dict[_Key, _Fact] = {}
        self._marks: dict[_Key, _Fact] = {}
        datasets = [it for it in plan.project.subjects.values() if isinstance(it, Dataset)]
        for group in components(list[Subject](datasets), lambda it: it.parents):
            for dataset in group:
                if isinstance(dataset, Dataset):
                    self._inherit(dataset)
                    self._read(dataset)

    def add_to(self, entry: Entry) -> None:
        plan, document, dataset = self._plan, entry.document, entry.dataset
        for name, column in entry.columns().items():
            key, label = (dataset.unique_id, name), text_of(value_at(column, "name"))
            if key in self._descriptions and is_blank(value_at(column, "description")):
                with plan.trying("description", document, dataset.display_name, label):
                    fact = self._agreed(self._descriptions, entry, name, column)
                    document.put(column, ["description"], fact.copy(), after="name")
            if key in self._marks and self._mark_in(document, column)[0] is None:
                with plan.trying("mark", document, dataset.display_name, label):
                    fact = self._agreed(self._marks, entry, name, column)
                    keys = plan.habits.keys_to(document, column, "meta" if fact.key else "tags")
                    if fact.key:
                        document.put(column, [*keys, fact.key], fact.copy())
                    else:
                        document.append(column, keys, fact.copy())

    def _agreed(self, facts: Mapping[_Key, _Fact], entry: Entry, name: str, column: Node) -> _Fact:
        fact = facts[entry.dataset.unique_id, name]
        for version in self._plan.sharing(entry, name, column):
            other = facts.get((version.dataset.unique_id, name))
            if not (other and other.key == fact.key and same(other.node, fact.node)):
                raise Unsafe("the versions that share the column do not all copy the same one")
        return fact

    def _inherit(self, dataset: Dataset) -> None:
        lineage = self._plan.lineage(dataset)
        for column in lineage.columns if lineage else ():
            if column.copied and len(column.parents) == 1:
                [(parent, name)] = column.parents
                for facts in (self._descriptions, self._marks):
                    if fact := facts.get((parent, normalize_name(name))):
                        facts[dataset.unique_id, normalize_name(column.name)] = fact

    def _read(self, dataset: Dataset) -> None:
        """What a column says itself takes the place of what it inherits."""
        parsed = {normalize_name(it.name): it for it in dataset.columns}
        document, columns = None, {}
        if entry := self._plan.entries.get(dataset):
            document, columns = entry.document, entry.columns()
        elif dataset.package_name != self._plan.project.name:
            columns = {name: _as_nodes(it) for name, it in parsed.items()}
        for name, column in columns.items():
            key, node = (dataset.unique_id, name), value_at(column, "description")
            text = text_of(node)
            if is_templated(text) and name in parsed:
                text = parsed[name].description or text  # A doc block can be a placeholder too.
            if node and text.strip() and not self._is_placeholder(text):
                self._descriptions[key] = _Fact(node, document)
            is_personal, mark = self._mark_in(document, column)
            if mark:
                self._marks[key] = mark
            elif is_personal is False:
                self._marks.pop(key, None)

    def _mark_in(self, document: Document | None, column: Node) -> tuple[bool | None, _Fact | None]:
        """What `marked` says of the column, and what makes it say yes."""
        markers, config = self._plan.project.pii_markers, value_at(column, "config")
        meta = pairs_of(value_at(column, "meta")) | pairs_of(value_at(config, "meta"))
        tags = texts_of(value_at(column, "tags")) + texts_of(value_at(config, "tags"))
        for key, node in meta.items():
            value = text_of(node) if isinstance(node, ScalarNode) else [True] * len(node.value)
            if (says := is_marked(Column("", meta={key: value}), markers)) is not None:
                return says, _Fact(node, document, key) if says else None
        for tag in tags:
            if is_marked(Column("", tags=[tag]), markers):
                return True, _Fact(new(tag))
        return is_marked(Column("", tags=tags), markers) if tags else None, None


def _as_nodes(column: Column) -> Node:
    """A package's column, from the manifest. Its Jinja has been rendered, and must not be again."""
    meta = {
        key: it
        for key, it in column.meta.items()
        if isinstance(it, str | int) and not is_templated(str(it))
    }
    description = "" if is_templated(column.description) else column.description
    return new({"description": description, "meta": meta, "tags": column.tags})
