"""How this project spells things, within what its version of dbt accepts."""

import re
from collections import Counter
from functools import cached_property

from msgspec import Raw, Struct
from yaml import MappingNode, Node

from lintage.files.yaml_edit.document import Document
from lintage.files.yaml_edit.layout import Layout
from lintage.files.yaml_nodes import is_blank, items_of, pairs_of, text_of, value_at
from lintage.platforms.dbt.fixes.entry import TEST_KEYS
from lintage.platforms.dbt.fixes.schema_files import SchemaFiles
from lintage.platforms.dbt.origin import ManifestOrigin


class _Metadata(Struct):
    dbt_version: str | None = None


class _Manifest(Struct):
    metadata: _Metadata
    disabled: dict[str, Raw] | None = None


class Habits:
    """Made before any edit, so that only what people wrote is counted."""

    def __init__(self, files: SchemaFiles, origin: ManifestOrigin) -> None:
        manifest = origin.artifact.decode(_Manifest)
        self.disabled = set(manifest.disabled or ())
        numbers = re.findall(r"\d+", manifest.metadata.dbt_version or "1.8")
        self._dbt = tuple(map(int, numbers[:3]))
        flags = files.settings.get("flags")
        self._flags = flags if isinstance(flags, dict) else {}
        self._documents = list(files.documents.values())
        self._counts = {it: Counter[str]() for it in self._documents}
        for document, entry in files.entries.values():
            self._count(entry, self._counts[document])
        self._total = sum(self._counts.values(), Counter[str]())

    def tests_key(self, document: Document, holder: Node) -> str:
        for key in TEST_KEYS:
            if value_at(holder, key):
                return key
        old = self._dbt < (1, 8) or self._prefers(document, "tests", "data_tests")
        return "tests" if old else "data_tests"

    def nests_arguments(self, document: Document) -> bool:
        stated = self._flags.get("require_generic_test_arguments_property")
        if self._dbt >= (2,) or (self._dbt >= (1, 10, 5) and isinstance(stated, bool)):
            return self._dbt >= (2,) or bool(stated)
        return self._dbt >= (1, 10, 8) and not self._prefers(document, "bare", "arguments")

    def keys_to(self, document: Document, column: Node, key: str) -> list[str]:
        """The way to a column's `meta` or `tags`."""
        if not is_blank(value_at(column, "config", key)):
            return ["config", key]
        old = self._dbt < (1, 10) or (self._dbt < (2,) and self._prefers(document, "top", "config"))
        return [key] if old or value_at(column, key) else ["config", key]

    @property
    def upper_case(self) -> bool:
        return self._total["upper"] > self._total["lower"]

    @cached_property
    def states_version(self) -> bool:
        stating = sum(value_at(it.root, "version") is not None for it in self._documents)
        return self._dbt < (1, 5) or 2 * stating > len(self._documents)

    @cached_property
    def line_end(self) -> str:
        windows = sum("\r\n" in it.text for it in self._documents)
        return "\r\n" if 2 * windows > len(self._documents) else "\n"

    def layout(self, document: Document) -> Layout:
        return Layout.of(document.root) if document.text.strip() else self._usual_layout

    @cached_property
    def _usual_layout(self) -> Layout:
        largest = max(self._documents, key=lambda it: len(it.text), default=None)
        return Layout.of(largest.root) if largest else Layout()

    def _prefers(self, document: Document, old: str, new: str) -> bool:
        counts = self._counts.get(document)
        if not (counts and (counts[old] or counts[new])):
            counts = self._total
        return counts[old] > counts[new]

    @staticmethod
    def _count(entry: Node, counts: Counter[str]) -> None:
        columns = items_of(value_at(entry, "columns"))
        for column in columns:
            counts["upper" if text_of(value_at(column, "name")).isupper() else "lower"] += 1
        for holder in (entry, *columns):
            pairs = pairs_of(holder)
            if holder is not entry:
                counts["top"] += "meta" in pairs or "tags" in pairs
                counts["config"] += not {"meta", "tags"}.isdisjoint(pairs_of(pairs.get("config")))
            for key in pairs.keys() & TEST_KEYS:
                counts[key] += 1
                for test in items_of(pairs[key]):
                    if isinstance(test, MappingNode) and len(test.value) == 1:
                        given = pairs_of(test.value[0][1]).keys() - {"config", "name"}
                        counts["arguments" if "arguments" in given else "bare"] += bool(given)
