"""Stand-ins for the macros that come with dbt and its adapters, for a project read from files."""

import os
import re
from collections.abc import Iterator
from functools import cache

from lintage.files import read_text
from lintage.platforms.dbt.jinja.blocks import MACRO_BLOCKS, blocks_in
from lintage.platforms.dbt.jinja.builtin.spellings import EXPRESSIONS, WORDS

_DEFAULT = re.compile(r"\{% macro default__(?P<name>\w+)\((?P<parameters>.*?)\) -?%\}")


@cache
def builtin_macros() -> dict[str, str]:
    """Each macro's code, by its unique id."""
    macros = dict([*_from_files(), *_from_spellings()])
    return macros | dict(_dispatchers(macros))


def _from_files() -> Iterator[tuple[str, str]]:
    """A file is named after the package that it stands for."""
    folder = os.path.dirname(__file__)
    for file in sorted(os.listdir(folder)):
        if file.endswith(".sql"):
            for block in blocks_in(read_text(os.path.join(folder, file)), MACRO_BLOCKS):
                yield f"macro.{file.removesuffix('.sql')}.{block.name}", block.whole


def _from_spellings() -> Iterator[tuple[str, str]]:
    # A model may strip the space beside a call, and count on an expression to bring its own.
    for table, margin in ((WORDS, ""), (EXPRESSIONS, "\n")):
        for signature, spellings in table.items():
            name = signature.partition("(")[0]
            for adapters, sql in spellings.items():
                for adapter in adapters.split():
                    package = "dbt" if adapter == "default" else f"dbt_{adapter}"
                    code = _macro(f"{adapter}__{signature}", margin + sql + margin)
                    yield f"macro.{package}.{adapter}__{name}", code


def _dispatchers(macros: dict[str, str]) -> Iterator[tuple[str, str]]:
    """For each `default__x`, the macro `x`, which calls the version that dispatch chooses."""
    for code in macros.values():
        if default := _DEFAULT.match(code):
            name, parameters = default["name"], default["parameters"]
            arguments = ", ".join(part.partition("=")[0] for part in parameters.split(", "))
            call = f"{{{{ return(adapter.dispatch('{name}', 'dbt')({arguments})) }}}}"
            yield f"macro.dbt.{name}", _macro(f"{name}({parameters})", call)


def _macro(signature: str, body: str) -> str:
    return f"{{% macro {signature} %}}{body}{{% endmacro %}}"
