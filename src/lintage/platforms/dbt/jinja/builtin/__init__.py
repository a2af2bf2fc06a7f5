"""Stand-ins for the macros that come with dbt and its adapters, for a project read from files."""

import os
from functools import cache

from lintage.files import read_text
from lintage.platforms.dbt.jinja.blocks import MACRO_BLOCKS, blocks_in


@cache
def builtin_macros() -> dict[str, str]:
    """Each macro's code, by its unique id. A file is named after the package that it stands for."""
    folder = os.path.dirname(__file__)
    return {
        f"macro.{file.removesuffix('.sql')}.{block.name}": block.whole
        for file in sorted(os.listdir(folder))
        if file.endswith(".sql")
        for block in blocks_in(read_text(os.path.join(folder, file)), MACRO_BLOCKS)
    }
