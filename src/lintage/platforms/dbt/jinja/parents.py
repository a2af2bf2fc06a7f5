"""`ref` and `source`: finding a model's parents by the names that it gives them."""

from collections.abc import Sequence
from typing import Any

from lintage.lineage.inputs import Parent
from lintage.platforms.dbt.jinja.inputs import Library, Link, Node
from lintage.platforms.dbt.jinja.limits import doubt, spend
from lintage.platforms.dbt.jinja.relations import Relation, relation_of


class Parents:
    def __init__(self, library: Library, node: Node, parents: Sequence[Parent]) -> None:
        by_id = {parent.unique_id: parent for parent in parents}
        self.known = {link: by_id[link.unique_id] for link in node.links if link.unique_id in by_id}
        self._by_name: dict[str, list[Link]] = {}
        for link in self.known:
            self._by_name.setdefault(link.name, []).append(link)
        self.named: set[Link] = set()  # Those that the template has asked for so far.
        self.vars_are_known = library.knows_vars(node.package)
        self._adapter = library.adapter
        self._package = node.package
        self._project = library.project

    def ref(self, *names: Any, version: Any = None, v: Any = None) -> Relation:
        """dbt's `ref`: a name, after an optional package. `v` is dbt's short form of `version`."""
        *package, name = map(str, names)
        if version is None:
            version = v
        links = [link for link in self._links_named(name) if link.source is None]
        if package:
            links = [link for link in links if package == [link.package]]
        if version is not None:
            links = [link for link in links if link.version == str(version)]
        return self._choose(links, name)

    def source(self, source_name: str, table_name: str) -> Relation:
        links = [link for link in self._links_named(str(table_name)) if link.source == source_name]
        return self._choose(links, str(table_name))

    def relation(self, link: Link) -> Relation:
        self.named.add(link)
        return relation_of(self._adapter, self.known[link], ephemeral=link.ephemeral)

    def _links_named(self, name: str) -> list[Link]:
        links = self._by_name.get(name, [])
        spend(len(links))
        return links

    def _choose(self, links: list[Link], name: str) -> Relation:
        if not links:
            doubt(f"it reads '{name}', which the manifest does not give as a parent")
            return Relation(self._adapter, [None, None, name])
        return self.relation(max(links, key=self._preference))

    def _preference(self, link: Link) -> tuple[bool, bool, bool]:
        """The model's package comes first, then the root project, then the latest version."""
        return link.package == self._package, link.package == self._project, link.latest
