"""Where subjects are written in a YAML file: dbt's properties, or a datasets file."""

from yaml import MappingNode, Node, ScalarNode

from lintage.files import read_text, short_path
from lintage.files.yaml import line_at, outline, strip_like_dbt
from lintage.files.yaml_nodes import named_items, value_at
from lintage.model import Model, Source, Subject, normalize_name

# The file's top-level key, and the entry's name. A source's table is named SOURCE.TABLE.
EntryKey = tuple[str, str]


def entry_key(subject: Subject) -> EntryKey:
    name = subject.display_name if isinstance(subject, Source) else subject.name
    return f"{subject.resource_type}s", name


def entries_in(root: Node | None) -> dict[EntryKey, Node]:
    found: dict[EntryKey, Node] = {}
    pairs = root.value if isinstance(root, MappingNode) else ()
    sections = {key.value: items for key, items in pairs if isinstance(key, ScalarNode)}
    for section, items in sections.items():
        for name, item in named_items(items):
            found.setdefault((section, name), item)
            if section == "sources":
                for table, entry in named_items(value_at(item, "tables")):
                    found.setdefault(("sources", f"{name}.{table}"), entry)
    return found


def dbt_entries(path: str) -> dict[EntryKey, Node]:
    return entries_in(outline(short_path(path), strip_like_dbt(read_text(path))))


def version_in(entry: Node, subject: Subject) -> Node | None:
    """The part of a versioned model's entry that is this version's own."""
    if not (isinstance(subject, Model) and subject.version):
        return None
    return dict(named_items(value_at(entry, "versions"), "v")).get(subject.version)


def columns_in(entry: Node, subject: Subject) -> dict[str, Node]:
    """An entry's columns, or a macro's arguments, by normalized name."""
    key = "arguments" if subject.resource_type == "macro" else "columns"
    columns = {}
    # A version's own column takes the place of the model's.
    for part in (entry, version_in(entry, subject)):
        for name, column in named_items(value_at(part, key)):
            columns[normalize_name(name)] = column
    return columns


def line_of(entry: Node) -> int:
    """The line of an entry's name, from 1. If the name is merged in, the entry's first line."""
    name = value_at(entry, "name")
    return max(line_at(entry), line_at(name or entry))
