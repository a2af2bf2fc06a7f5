"""Stand-ins for the macros that come with dbt and its adapters, for a project read from files.

They are the macros in this folder's .sql files, and those made from the tables of spellings. Each
`default__x` among them also defines `x`, which dispatches.
"""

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
    """Each macro's code, by its unique id. An adapter's are in `dbt`, where templates find them."""
    macros = dict([*_from_files(), *_from_spellings()])
    macros |= dict(_dispatchers(macros))
    return {f"macro.dbt.{name}": code for name, code in macros.items()}


def _from_files() -> Iterator[tuple[str, str]]:
    folder = os.path.dirname(__file__)
    for file in sorted(os.listdir(folder)):
        if file.endswith(".sql"):
            for block in blocks_in(read_text(os.path.join(folder, file)), MACRO_BLOCKS):
                yield block.name, block.whole


def _from_spellings() -> Iterator[tuple[str, str]]:
    # A model may strip the space beside a call, and count on an expression to bring its own.
    for table, margin in ((WORDS, ""), (EXPRESSIONS, "\n")):
        for signature, spellings in table.items():
            name = signature.partition("(")[0]
            for adapters, sql in spellings.items():
                body = margin + sql + margin
                for adapter in adapters.split():
                    yield f"{adapter}__{name}", _macro(f"{adapter}__{signature}", body)


def _dispatchers(macros: dict[str, str]) -> Iterator[tuple[str, str]]:
    for code in macros.values():
        if default := _DEFAULT.match(code):
            name, parameters = default["name"], default["parameters"]
            arguments = ", ".join(part.partition("=")[0] for part in parameters.split(", "))
            call = f"{{{{ return(adapter.dispatch('{name}', 'dbt')({arguments})) }}}}"
            yield name, _macro(f"{name}({parameters})", call)


def _macro(signature: str, body: str) -> str:
    return f"{{% macro {signature} %}}{body}{{% endmacro %}}"
