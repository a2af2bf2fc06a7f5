"""YAML files, read within limits, with errors that name the line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode

from lintage.errors import LintageError
from lintage.files import MAX_DEPTH, NO_BREAK_SPACE, read_text
from lintage.files.yaml_nodes import children

# How many values aliases may add to those that are written out.
MAX_ALIAS_VALUES = 1_000_000
_CHARACTERS_IN_A_VALUE = 100

MERGE_TAG = "tag:yaml.org,2002:merge"

# Words of libyaml's, and what has usually been typed.
_ADVICE = {
    "escape character": "Put a Windows path in single quotes.",
    "hexdecimal number": "Put a Windows path in single quotes.",
    "mapping values are not allowed": "Check the indentation, and quote text that holds ': '.",
    "unhashable key": "Quote text that starts with '{{'.",
    "undefined alias": "Quote text that starts with '*'.",
    "alphabetic or numeric": "Quote text that starts with '*' or '&'.",
    "cannot start any token": "Quote text that starts with '@', '%' or '`'.",
}


class _PastLimit(yaml.MarkedYAMLError):
    def __init__(self, node: Node, problem: str) -> None:
        super().__init__(problem=problem, problem_mark=node.start_mark)


class Loader(yaml.CSafeLoader):
    """Whatever it gives can be walked, compared and printed: it has no loop, and is not vast."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0
        self._may_have_aliases = "&" in text and "*" in text

    def descend_resolver(self, current_node: Any, current_index: Any) -> None:
        # Deep nesting would overflow the C composer's stack.
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _PastLimit(current_node, f"nested more than {MAX_DEPTH} deep")

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def get_single_node(self) -> Node | None:
        root: Node | None = super().get_single_node()
        if root and self._may_have_aliases and not isinstance(root, ScalarNode):
            _Expansion().measure(root)
        return root

    def construct_object(self, node: Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError) as error:
            # PyYAML lets these out for the likes of 2024-13-45 and `!!bool maybe`.
            problem = f"this is not a valid {node.tag.rpartition(':')[2]}. Quote it, if it is text"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from error


class _TextLoader(Loader):
    yaml_implicit_resolvers = {"<": [(MERGE_TAG, re.compile("<<$"))]}


class _OutlineLoader(Loader):
    # Telling each scalar's type is a third of the work. This built-in answers "" to any call.
    resolve = "".format


class _Expansion:
    """What a document would be with its aliases written out, found without writing them out."""

    def __init__(self) -> None:
        self._measured: dict[Node, tuple[int, int] | None] = {}
        self._added = 0

    def measure(self, node: Node) -> tuple[int, int]:
        """Its size and depth. An anchor precedes its aliases, so this recurses only as written."""
        self._measured[node] = None
        size, depth = 1, 0
        if isinstance(node, ScalarNode):
            size += len(node.value) // _CHARACTERS_IN_A_VALUE
        for child in children(node):
            if child not in self._measured:
                below = self.measure(child)
            elif repeated := self._measured[child]:
                below = repeated
                self._added += below[0]
            else:
                raise _PastLimit(node, "aliases loop")
            size, depth = size + below[0], max(depth, below[1])
        if self._added > MAX_ALIAS_VALUES:
            raise _PastLimit(node, f"aliases expand to over {MAX_ALIAS_VALUES:,} values")
        if depth >= MAX_DEPTH:
            raise _PastLimit(node, f"aliases are nested more than {MAX_DEPTH} deep")
        self._measured[node] = size, depth + 1
        return size, depth + 1


def read_yaml(path: str) -> Any:
    return load(path, read_text(path))


def load(path: str, text: str, *, notes: list[str] | None = None, typed: bool = True) -> Any:
    """A repeated key is an error. Given `notes`, it is noted there, and the last one counts.

    Unless `typed`, each scalar is text.
    """
    with yaml_errors(path, text):
        loader = (Loader if typed else _TextLoader)(text)
        if (root := loader.get_single_node()) is None:
            return None
        for first, again in _repeated_keys(root):
            problem = f"{path}: line {line_at(again)}: {already_set(first)}"
            if notes is None:
                raise LintageError(problem)
            notes.append(f"{problem} Only the last one counts.")
        return loader.construct_document(root)


def compose(path: str, text: str) -> Node | None:
    """The document as nodes, which know their place in the text."""
    with yaml_errors(path, text):
        return Loader(text).get_single_node()


def outline(path: str, text: str) -> Node | None:
    """The same, but quicker, for when only the nodes' text and place matter."""
    with yaml_errors(path, text):
        return _OutlineLoader(text).get_single_node()


def strip_like_dbt(text: str) -> str:
    """dbt strips a file before it parses it, and so forgives a stray tab. Lines stay in place."""
    rest = text.lstrip()
    return "\n" * text.count("\n", 0, len(text) - len(rest)) + rest.rstrip()


def line_at(node: Node) -> int:
    return int(node.start_mark.line) + 1


def already_set(key: Node) -> str:
    return f"'{key.value}' is already set, on line {line_at(key)}."


@contextmanager
def yaml_errors(path: str, text: str = "") -> Iterator[None]:
    """The text is never quoted, as it may hold a password."""
    try:
        yield
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise LintageError(f"{path}: not valid YAML: line {line}: {error.reason}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if isinstance(error, _PastLimit):
            raise LintageError(f"{path}: line {line}: {error.problem}.") from error
        cause = _cause(error, text.splitlines()[:line])
        raise LintageError(f"{path}: not valid YAML: line {line}: {cause}") from error


def _cause(error: yaml.MarkedYAMLError, lines: list[str]) -> str:
    """`lines` end with the one at fault."""
    *_, before, line = "", "", *lines
    if isinstance(error, yaml.scanner.ScannerError) and re.match(r"[ -]*\t", line):
        return "it is indented with a tab. Use spaces."
    if any(
        it.lstrip(" ")[:1] == NO_BREAK_SPACE or f":{NO_BREAK_SPACE}" in it for it in (before, line)
    ):
        return "it, or the line above, has a no-break space. Type a plain one."
    problem, start = str(error.problem), error.context_mark
    if "nesting depth" in problem:  # Newer parsers may stop first, as they look ahead.
        return f"nested more than {MAX_DEPTH} deep."
    if "another document" in problem:
        return "a second document starts here. Remove the '---'."
    if start and error.problem_mark and start.line != error.problem_mark.line:
        problem += f" ({error.context}, from line {start.line + 1})"
    return " ".join([f"{problem}.", *(it for words, it in _ADVICE.items() if words in problem)])


def _repeated_keys(root: Node) -> Iterator[tuple[Node, Node]]:
    """One that takes the place of a key that `<<` merged in is no repeat."""
    nodes, seen = [root], {root}
    for node in nodes:
        keys: dict[tuple[str, str], Node] = {}
        for key, _ in node.value if isinstance(node, MappingNode) else ():
            if isinstance(key, ScalarNode) and key.tag != MERGE_TAG:
                if (key.tag, key.value) in keys:
                    yield keys[key.tag, key.value], key
                keys[key.tag, key.value] = key
        for child in children(node):
            if not isinstance(child, ScalarNode) and child not in seen:
                seen.add(child)
                nodes.append(child)
