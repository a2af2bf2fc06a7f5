"""Hand-written YAML, read into structs.

The struct's types steer the reading, so a column named `no` or `007` stays text, and each error can
name its line.
"""

import re
from typing import Any, NoReturn, TypeVar

import msgspec
from msgspec import inspect as types
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from lintage.errors import LintageError, describe_unknown
from lintage.files.yaml import MERGE_TAG, Loader, already_set, compose, line_at, yaml_errors
from lintage.files.yaml_nodes import NULL_TAG

T = TypeVar("T")

_TAG = "tag:yaml.org,2002:"
# YAML would also take 010, 0x1F and 1:30 for numbers.
_NUMBER = re.compile(r"-?(0|[1-9][\d_]*)(\.\d+)?")
_TEXT = types.StrType()
_WANTED = {
    types.StrType: "text",
    types.BoolType: "true or false",
    types.IntType: "a whole number",
    types.FloatType: "a number",
}


def decode(
    path: str, text: str, shape: type[T], version: int, lines: dict[int, int] | None = None
) -> T:
    """`version` is the newest value of the file's `version` key that `shape` describes.

    `lines` is given the line of each struct and list, by its `id`.
    """
    root = compose(path, text)
    if root is None:
        raise LintageError(f"{path}: the file is empty.")
    reader = _Reader(path, {} if lines is None else lines)
    if isinstance(root, MappingNode) and (stated := reader.entries(root).get("version")):
        found = reader.read(stated[1], types.IntType()) if stated[1].tag != NULL_TAG else version
        if found > version:
            raise LintageError(
                f"{path}: the file is version {found}, and this Lintage knows up to {version}. "
                "Upgrade Lintage, or check that it is the right file."
            )
    result: T = reader.read(root, types.type_info(shape))
    return result


class _Reader:
    def __init__(self, path: str, lines: dict[int, int]) -> None:
        self._path = path
        self._lines = lines
        self._loader = Loader("")

    def read(self, node: Node, kind: types.Type) -> Any:
        if type(kind) is types.StrType and type(node) is ScalarNode:
            return node.value
        match kind:
            case types.Metadata():
                return self.read(node, kind.type)
            case types.UnionType() if kind.includes_none and node.tag == NULL_TAG:
                return None
            case types.UnionType():
                return self.read(node, self._option(node, kind))
            case types.AnyType():
                return self._untyped(node)
            case types.StructType():
                return self._placed(self._struct(node, kind), node)
            case types.DictType():
                return {
                    key: self.read(value, kind.value_type)
                    for key, (_, value) in self.entries(node).items()
                }
            case types.ListType() | types.VarTupleType():
                # One item may stand for a list of one.
                items = node.value if isinstance(node, SequenceNode) else [node]
                # A dash with nothing after it is as good as absent.
                values = [
                    self.read(it, kind.item_type) for it in items if it.value or it.tag != NULL_TAG
                ]
                return self._placed(values if type(kind) is types.ListType else tuple(values), node)
        return self._scalar(node, kind)

    def entries(self, node: Node) -> dict[str, tuple[Node, Node]]:
        """A mapping's key and value nodes by name, with those that `<<` merges in."""
        if not isinstance(node, MappingNode):
            self._fail(node, "expected keys and values here.")
        merged: dict[str, tuple[Node, Node]] = {}
        own: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            if key.tag == MERGE_TAG:
                for base in value.value if isinstance(value, SequenceNode) else [value]:
                    merged = self.entries(base) | merged
            elif (name := self.read(key, _TEXT)) in own:
                self._fail(key, already_set(own[name][0]))
            else:
                own[name] = (key, value)
        return merged | own

    def _struct(self, node: Node, kind: types.StructType) -> Any:
        fields = {field.encode_name: field for field in kind.fields}
        values = {}
        for name, (key, value) in self.entries(node).items():
            if name == kind.tag_field:
                continue
            if name not in fields:
                self._fail(key, describe_unknown("key", name, fields))
            field = fields[name]
            # A key with nothing after it is as good as absent, but a thing may be named null.
            if value.tag != NULL_TAG or (field.required and value.value):
                values[field.name] = self.read(value, field.type)
        for field in kind.fields:
            if field.required and field.name not in values:
                self._fail(node, f"'{field.encode_name}' is missing.")
        try:
            return kind.cls(**values)
        except LintageError as error:
            self._fail(node, str(error))

    def _option(self, node: Node, union: types.UnionType) -> types.Type:
        options = [kind for kind in union.types if not isinstance(kind, types.NoneType)]
        structs = [kind for kind in options if isinstance(kind, types.StructType)]
        if len(structs) > 1:
            tags = {str(kind.tag): kind for kind in structs}
            tag_field = structs[0].tag_field or ""
            if not (entry := self.entries(node).get(tag_field)):
                self._fail(node, f"'{tag_field}' is missing.")
            return tags[self._choice(entry[1], tag_field, list(tags))]
        if structs and isinstance(node, MappingNode):
            return structs[0]
        if len(options) == 1:
            return options[0]
        for tag, number in (("int", types.IntType), ("float", types.FloatType)):
            tagged = isinstance(node, ScalarNode) and node.tag == _TAG + tag
            if tagged and number() in options and _NUMBER.fullmatch(node.value):
                return number()
        if types.StrType() in options and isinstance(node, ScalarNode):
            return types.StrType()
        lists = [kind for kind in options if isinstance(kind, types.CollectionType)]
        return lists[0] if lists else next((it for it in options if it not in structs), options[0])

    def _scalar(self, node: Node, kind: types.Type) -> Any:
        if isinstance(kind, types.LiteralType):
            return self._choice(node, "value", [str(value) for value in kind.values])
        wanted = _WANTED[type(kind)]
        if not isinstance(node, ScalarNode):
            self._fail(node, f"expected {wanted} here.")
        if isinstance(kind, types.StrType):
            return node.value
        try:
            if isinstance(kind, types.BoolType):
                return self._loader.bool_values[node.value.lower()]
            number = int if isinstance(kind, types.IntType) else float
            return msgspec.convert(node.value.replace("_", ""), number, strict=False)
        except (KeyError, msgspec.ValidationError):
            self._fail(node, f"expected {wanted}, not '{node.value}'.")

    def _choice(self, node: Node, what: str, choices: list[str]) -> str:
        text = self._scalar(node, types.StrType())
        spelled = text.strip().lower().replace(" ", "_").replace("-", "_")
        if not (found := [choice for choice in choices if choice.lower() == spelled]):
            self._fail(node, describe_unknown(what, text, choices))
        return found[0]

    def _untyped(self, node: Node) -> Any:
        if isinstance(node, MappingNode):
            return self.read(node, types.DictType(types.StrType(), types.AnyType()))
        if isinstance(node, SequenceNode):
            return self.read(node, types.ListType(types.AnyType()))
        with yaml_errors(self._path):
            return self._loader.construct_object(node)

    def _placed(self, value: T, node: Node) -> T:
        self._lines[id(value)] = line_at(node)
        return value

    def _fail(self, node: Node, problem: str) -> NoReturn:
        raise LintageError(f"{self._path}: line {line_at(node)}: {problem}")
