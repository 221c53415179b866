"""Finds a light cut in a weighted graph."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def light_cut(edges: Mapping[tuple[Node, Node], int], limit: int) -> set[Node] | None:
    """Nodes whose edges to all the others weigh more than nothing but under `limit`, if any do.

    Nagamochi and Ibaraki (1992): taken in order of their attachment to the nodes before them, two
    nodes that are attached by `limit` cannot be parted by a lighter cut, and so can be joined.
    """
    members = {node: {node} for edge in edges for node in edge}
    joined = {node: node for node in members}
    while True:
        graph: dict[Node, Counter[Node]] = defaultdict(Counter)
        for (one, other), weight in edges.items():
            if weight and (a := joined[one]) != (b := joined[other]):
                graph[a][b] += weight
                graph[b][a] += weight
        if not graph:
            return None
        lightest = min(graph, key=lambda node: graph[node].total())
        if graph[lightest].total() < limit:
            return members[lightest]
        attached = dict.fromkeys(graph, 0)
        while attached:
            node = max(attached, key=attached.__getitem__)
            del attached[node]
            for other in [other for other in graph[node] if other in attached]:
                attached[other] += graph[node][other]
                if attached[other] >= limit and (a := joined[node]) != (b := joined[other]):
                    joined |= dict.fromkeys(members[b], a)
                    members[a] |= members.pop(b)
