"""Walks over a graph. Each is linear in the edges, and none recurses."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(
    start: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]], depth: int | None = None
) -> set[Node]:
    """`start`, and every node at most `depth` steps from it."""
    seen = set(start)
    frontier = seen
    steps = 0
    while frontier and steps != depth:
        frontier = {near for node in frontier for near in neighbours(node)} - seen
        seen |= frontier
        steps += 1
    return seen


def components(
    nodes: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]
) -> list[list[Node]]:
    """Groups of nodes that all reach each other, each after the groups that it reaches (Tarjan)."""
    found: list[list[Node]] = []
    trail: list[Node] = []  # The visited nodes whose group is still open.
    position: dict[Node, int] = {}  # Where each visited node was put on the trail.
    lowest: dict[Node, int] = {}  # The earliest position that each node on the trail reaches.
    for root in nodes:
        if root in position:
            continue
        stack = [(root, iter(neighbours(root)))]
        while stack:
            node, unseen = stack[-1]
            if node not in position:
                position[node] = lowest[node] = len(trail)
                trail.append(node)
            for near in unseen:
                if near not in position:
                    stack.append((near, iter(neighbours(near))))
                    break
                if near in lowest:
                    lowest[node] = min(lowest[node], position[near])
            else:
                stack.pop()
                if lowest[node] < position[node]:
                    caller = stack[-1][0]
                    lowest[caller] = min(lowest[caller], lowest[node])
                    continue
                # It reaches nothing earlier, so it and the rest of the trail are a group.
                found.append(trail[position[node] :])
                del trail[position[node] :]
                for member in found[-1]:
                    del lowest[member]
    return found


def steps_from(start: Node, neighbours: Callable[[Node], Iterable[Node]]) -> dict[Node, Node]:
    """For each node that `start` reaches, the one before it on a shortest way there.

    `start` itself is among them only if it is in a cycle.
    """
    previous: dict[Node, Node] = {}
    queue = [start]
    for node in queue:
        for near in neighbours(node):
            if near not in previous:
                previous[near] = node
                queue.append(near)
    return previous


def count_reachable(
    nodes: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]
) -> dict[Node, int]:
    """How many other nodes each node reaches.

    For speed, a set of nodes is an integer with a bit for each. To save memory, a node's set is
    dropped once every edge that leads to the node has been followed.
    """
    groups = components(nodes, neighbours)
    edges_left = Counter(near for group in groups for node in group for near in neighbours(node))
    reached: dict[Node, int] = {}
    counts: dict[Node, int] = {}
    for group in groups:
        # The group's own nodes take the next unused bits.
        bits = ((1 << len(group)) - 1) << len(counts)
        for node in group:
            for near in neighbours(node):
                edges_left[near] -= 1
                bits |= reached.get(near, 0) if edges_left[near] else reached.pop(near, 0)
        for node in group:
            counts[node] = bits.bit_count() - 1
            if edges_left[node]:
                reached[node] = bits
    return counts
