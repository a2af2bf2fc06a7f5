"""Where subjects are written in a YAML file: dbt's properties, or a datasets file."""

from collections.abc import Iterator

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from lintage.files import read_text, short_path
from lintage.files.yaml import line_at, outline, stripped
from lintage.model import Model, Source, Subject, fold

# The file's top-level key, and the entry's name. A source's table is named SOURCE.TABLE.
EntryKey = tuple[str, str]

_MERGE = "<<"


def entry_key(subject: Subject) -> EntryKey:
    name = subject.display_name if isinstance(subject, Source) else subject.name
    return f"{subject.resource_type}s", name


def value_of(node: Node | None, key: str) -> Node | None:
    """A mapping's value, which may be one that `<<` merges in. As in dbt, the last one counts."""
    mappings = [node]
    for mapping in mappings:
        for name, value in mapping.value[::-1] if isinstance(mapping, MappingNode) else ():
            if name.value == key:
                found: Node = value
                return found
            if name.value == _MERGE:
                bases = value.value if isinstance(value, SequenceNode) else [value]
                mappings += [base for base in bases if base not in mappings]
    return None


def named_items(node: Node | None, key: str = "name") -> Iterator[tuple[str, Node]]:
    """The items of a list, each with its name. A bare item is its own name."""
    # In a datasets file, one item may stand for a list of one.
    alone = [node] if isinstance(node, MappingNode) else []
    for item in node.value if isinstance(node, SequenceNode) else alone:
        name = item if isinstance(item, ScalarNode) else value_of(item, key)
        if isinstance(name, ScalarNode):
            yield name.value, item


def entries_in(root: Node | None) -> dict[EntryKey, Node]:
    found: dict[EntryKey, Node] = {}
    pairs = root.value if isinstance(root, MappingNode) else ()
    sections = {key.value: items for key, items in pairs if isinstance(key, ScalarNode)}
    for section, items in sections.items():
        for name, item in named_items(items):
            found.setdefault((section, name), item)
            if section == "sources":
                for table, entry in named_items(value_of(item, "tables")):
                    found.setdefault(("sources", f"{name}.{table}"), entry)
    return found


def dbt_entries(path: str) -> dict[EntryKey, Node]:
    return entries_in(outline(short_path(path), stripped(read_text(path))))


def version_in(entry: Node, subject: Subject) -> Node | None:
    """The part of a versioned model's entry that is this version's own."""
    if not (isinstance(subject, Model) and subject.version):
        return None
    return dict(named_items(value_of(entry, "versions"), "v")).get(subject.version)


def columns_in(entry: Node, subject: Subject) -> dict[str, Node]:
    """By folded name. A version's own column takes the place of the model's."""
    key = "arguments" if subject.resource_type == "macro" else "columns"
    lists = (value_of(it, key) for it in (entry, version_in(entry, subject)))
    return {fold(name): item for each in lists for name, item in named_items(each)}


def line_of(entry: Node) -> int:
    """That of its name, unless the name is merged in from elsewhere. Lines count from 1."""
    name = value_of(entry, "name")
    return max(line_at(entry), line_at(name or entry))
