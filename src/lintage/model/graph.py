"""Walks over a graph. Each is linear in the edges, and none recurses."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(
    start: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]], depth: int | None = None
) -> set[Node]:
    """`start`, and every node at most `depth` steps from it."""
    seen = set(start)
    frontier, steps = seen, 0
    while frontier and steps != depth:
        frontier = {near for node in frontier for near in neighbours(node)} - seen
        seen |= frontier
        steps += 1
    return seen
