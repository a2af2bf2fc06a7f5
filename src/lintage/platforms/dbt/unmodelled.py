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
            DocBlock(it.name, it.block_contents or "", it.original_file_path.replace("\\", "/"))
            for it in (self.docs or {}).values()
            if it.package_name in packages
        ]

    def macros_in_use(self) -> set[str]:
        callers = [*self.nodes.items(), *(self.macros or {}).items()]
        callers += [("", it) for it in self._disabled()]
        return {
            called.rpartition(".")[2]
            for key, it in callers
            for called in (it.depends_on and it.depends_on.macros) or ()
            if called != key
        }

    def disabled_names(self) -> set[str]:
        return {".".join(filter(None, [it.source_name, it.name])) for it in self._disabled()}

    def disabled_descriptions(self) -> set[str]:
        columns = (column for it in self._disabled() for column in (it.columns or {}).values())
        return {it.description or "" for it in self._disabled()} | {
            it.description or "" for it in columns
        }

    def _disabled(self) -> Iterator[_Disabled]:
        return (it for group in (self.disabled or {}).values() for it in group)
