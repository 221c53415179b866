"""Finds a light cut in a weighted graph."""

import numpy as np

from generator.stats.arrays import Array


def light_cut(weights: Array, limit: int) -> list[int] | None:
    """Nodes whose edges to all the others weigh more than nothing but under `limit`, if any do.

    `weights` is symmetric, with a row for each node. Nagamochi and Ibaraki (1992): taken in order
    of their attachment to the nodes before them, two nodes that are attached by `limit` cannot be
    parted by a lighter cut, and so can be joined.
    """
    joined = np.arange(len(weights))  # the row that each node has become part of
    while weights.any():
        totals = weights.sum(axis=1)
        lightest = np.where(totals > 0, totals, np.inf).argmin()
        if totals[lightest] < limit:
            return [int(node) for node in np.flatnonzero(joined == lightest)]
        kept, groups = np.unique(_inseparable(weights, limit), return_inverse=True)
        is_in = np.equal.outer(np.arange(len(kept)), groups).astype(float)
        joined, weights = groups[joined], is_in @ weights @ is_in.T
        np.fill_diagonal(weights, 0)
    return None


def _inseparable(weights: Array, limit: int) -> Array:
    """A number for each node, which it shares with those that it can be joined to."""
    groups, attached = np.arange(len(weights), dtype=float), np.zeros(len(weights))
    adjacent = weights > 0
    for _ in weights:
        node = attached.argmax()
        attached[node] = -np.inf
        attached += weights[node]
        groups[adjacent[node] & (attached >= limit)] = groups[node]
    return groups
