"""Reading one file or node that the cache does not have. Importing this imports Jinja."""

from lintage.platforms.dbt.jinja.blocks import MACRO_BLOCKS, TEST_BLOCKS
from lintage.platforms.dbt.parsing.config import Configs
from lintage.platforms.dbt.parsing.definitions import read_docs, read_macros
from lintage.platforms.dbt.parsing.engine import Engine
from lintage.platforms.dbt.parsing.facts import Facts
from lintage.platforms.dbt.parsing.listing import File
from lintage.platforms.dbt.parsing.naming import Naming
from lintage.platforms.dbt.parsing.nodes import read_node
from lintage.platforms.dbt.parsing.queries import Query
from lintage.platforms.dbt.parsing.records import Parsed


class Steps:
    def __init__(self, facts: Facts) -> None:
        self._engine = Engine(facts)
        self._configs = Configs(self._engine)
        self._naming = Naming(self._engine)

    def read_file(self, file: File, text: str) -> Parsed:
        if file.kind in ("macro", "generic_test"):
            # A package's macros are checked only as they are called.
            is_own = file.package == self._engine.facts.root
            keywords = MACRO_BLOCKS if file.kind == "macro" else TEST_BLOCKS
            return read_macros(text, keywords, self._engine, check_syntax=is_own)
        if file.kind == "docs":
            return read_docs(text, self._engine)
        from lintage.platforms.dbt.parsing.properties import read_properties

        return read_properties(file, text, self._engine, self._configs, self._naming)

    def read_query(self, query: Query) -> Parsed:
        if query.patch:
            self._engine.facts.used.update(query.patch.private_facts)
        return read_node(query, self._engine, self._configs, self._naming)
