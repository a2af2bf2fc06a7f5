"""Parts of a manifest that only a few rules ask about: what is disabled, docs, and macro calls."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from lintage.model.origin import DocBlock
from lintage.platforms.dbt.schema import MacroDependsOn


class _Caller(Struct, gc=False):
    depends_on: MacroDependsOn | None = None


class _Described(Struct, gc=False):
    description: str | None = None


class _Disabled(_Caller, gc=False):
    name: str = ""
    source_name: str | None = None
    description: str | None = None
    columns: dict[str, _Described] | None = None

    @property
    def full_name(self) -> str:
        """SOURCE.TABLE for a source's table, and otherwise the name alone."""
        return ".".join(filter(None, [self.source_name, self.name]))


class _Doc(Struct, gc=False):
    name: str
    package_name: str
    original_file_path: str = ""
    block_contents: str | None = None


class Unmodelled(Struct):
    nodes: dict[str, _Caller]
    macros: dict[str, _Caller] | None = None
    docs: dict[str, _Doc] | None = None
    disabled: dict[str, list[_Disabled]] | None = None

    def doc_blocks(self, packages: Collection[str]) -> list[DocBlock]:
        return [
            DocBlock(doc.name, doc.block_contents or "", doc.original_file_path.replace("\\", "/"))
            for doc in (self.docs or {}).values()
            if doc.package_name in packages
        ]

    def macros_in_use(self) -> set[str]:
        callers = [*self.nodes.items(), *(self.macros or {}).items()]
        callers += [("", entry) for entry in self._disabled()]
        names = set()
        for caller_id, caller in callers:
            if caller.depends_on:
                for macro_id in caller.depends_on.macros or ():
                    if macro_id != caller_id:  # Calling itself is not a use.
                        names.add(macro_id.rpartition(".")[2])
        return names

    def disabled_names(self) -> set[str]:
        return {entry.full_name for entry in self._disabled()}

    def disabled_descriptions(self) -> set[str]:
        descriptions = set()
        for entry in self._disabled():
            descriptions.add(entry.description or "")
            descriptions.update(
                column.description or "" for column in (entry.columns or {}).values()
            )
        return descriptions

    def _disabled(self) -> Iterator[_Disabled]:
        return (entry for entries in (self.disabled or {}).values() for entry in entries)
