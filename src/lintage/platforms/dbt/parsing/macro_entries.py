"""Macros and docs blocks, as the entries of a manifest."""

from collections.abc import Iterable, Iterator

from lintage.platforms.dbt.jinja.builtin import builtin_macros
from lintage.platforms.dbt.jinja.inputs import Library
from lintage.platforms.dbt.jinja.limits import RenderError
from lintage.platforms.dbt.jinja.macros import MacroIndex
from lintage.platforms.dbt.parsing.facts import Facts
from lintage.platforms.dbt.parsing.listing import File
from lintage.platforms.dbt.parsing.records import Definition, Parsed, Patch, Problem, members
from lintage.platforms.dbt.parsing.troubles import Troubles

_NOUNS = {"macro": "macro", "doc": "docs block"}
# dbt does not count a call to one of these as a call to a macro that overrides it.
_BUILT_IN_CALLS = ("ref", "source", "config")


class Definitions:
    """Every macro and docs block. Making this tells them to the `facts`."""

    def __init__(self, parsed: dict[File, Parsed], facts: Facts, troubles: Troubles) -> None:
        self._facts = facts
        self._troubles = troubles
        self._defined: dict[str, tuple[File, Definition]] = {}
        self._patches: dict[str, bytes] = {}
        for unique_id, code in builtin_macros().items():
            _, package, name = unique_id.split(".")
            facts.macros.setdefault(name, {})[package] = code
        for file, result in parsed.items():
            troubles.add_all(file, result)
            for definition in result.definitions:
                self._add(file, definition)

    def describe_macros(self, patches: Iterable[tuple[File, Patch]]) -> None:
        for file, patch in patches:
            unique_id = f"macro.{file.package}.{patch.targets[0]}"
            if patch.section == "macros" and unique_id in self._defined:
                self._patches[unique_id] = patch.members
                for problem in patch.problems:
                    self._troubles.add(file, problem, unique_id)

    def entries(self) -> Iterator[tuple[str, list[bytes]]]:
        """Each one's id, and the members of its entry."""
        facts = self._facts
        ids = [*builtin_macros(), *(key for key in self._defined if key.startswith("macro."))]
        index = MacroIndex(Library(facts.root, facts.engine, ids, str, facts.variables))
        for unique_id, code in builtin_macros().items():
            _, package, name = unique_id.split(".")
            yield unique_id, [members({"name": name, "package_name": package, "macro_sql": code})]
        for unique_id, (file, definition) in self._defined.items():
            fields: dict[str, object] = {
                "name": definition.name,
                "package_name": file.package,
                "path": file.path,
                "original_file_path": file.path,
            }
            if file.kind == "docs":
                fields["block_contents"] = definition.text
            else:
                fields["macro_sql"] = definition.text
                fields["depends_on"] = {"macros": _called(index, file.package, definition)}
            yield unique_id, [members(fields), self._patches.get(unique_id, b"")]

    def _add(self, file: File, definition: Definition) -> None:
        name = definition.name
        kind, texts = (
            ("doc", self._facts.docs) if file.kind == "docs" else ("macro", self._facts.macros)
        )
        unique_id = f"{kind}.{file.package}.{name}"
        if first := self._defined.get(unique_id):
            message = f"a {_NOUNS[kind]} named '{name}' is already defined, in {first[0].path}"
            self._troubles.add(file, Problem(definition.line, message))
        else:
            self._defined[unique_id] = file, definition
            texts.setdefault(name, {})[file.package] = definition.text


def _called(index: MacroIndex, package: str, macro: Definition) -> list[str]:
    """The ids of the macros that a macro calls by name."""
    called = []
    for call in macro.calls:
        namespace, _, name = call.rpartition(".")
        if call != macro.name and call not in _BUILT_IN_CALLS:
            packages = [namespace] if namespace else [package, index.project, "dbt"]
            called.append(index.find(name, *packages))
    for name, namespace in macro.dispatches:
        try:
            called.append(index.dispatch(name, namespace or None, package))
        except RenderError:
            continue  # It may be an adapter's own.
    return list(dict.fromkeys(filter(None, called)))
