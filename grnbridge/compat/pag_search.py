"""The tests that FCI and RFCI make after the skeleton (Colombo et al. 2012)."""

import math
import warnings
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from grnbridge.compat.pag_rules import ARROW, Pag
from grnbridge.core.graphs import Pdag
from grnbridge.errors import DataWarning
from grnbridge.methods.pc.independence import IndependenceTest
from grnbridge.methods.pc.kernel import new_walk, try_subsets
from grnbridge.methods.pc.orientation import tally
from grnbridge.methods.pc.skeleton import Skeleton
from grnbridge.runtime.jit import uncompiled
from grnbridge.runtime.tasks import check_stop

_NO_VOTES = np.zeros(0, np.int64)
# About an hour of Gaussian tests on one core, and of calls to a Python function.
_HOUR_OF_TESTS, _HOUR_OF_CALLS = 2 * 10**11, 10**8


class Subsets:
    """The skeleton's kernel, for one pair of genes and any candidates."""

    def __init__(self, test: IndependenceTest) -> None:
        self.test, self._width, self._order = test, -1, -1

    def search(self, x: int, y: int, candidates: list[int], order: int) -> tuple[list[int] | None, float, int]:
        """The first subset of this size that separates, if any; the smallest statistic; the number of tests."""
        test, count = self.test, len(candidates)
        if count > self._width or order > self._order:
            self._width, self._order = max(count, self._width), max(order, self._order)
            self._walk = uncompiled(new_walk)(test.compiled, self._width, self._order)
        walk, limit = self._walk, test.limit(order)
        assert limit is not None
        walk.genes[:2], walk.candidates[:count] = (x, y), candidates
        least, tests = try_subsets(test.compiled, walk, count, count, order, limit, _NO_VOTES, test.stop_flag())
        test.reraise()
        check_stop()
        return walk.genes[2 : 2 + order].tolist() if least <= limit else None, least, tests

    def smallest(self, x: int, y: int, candidates: list[int]) -> list[int] | None:
        sets = (self.search(x, y, candidates, order)[0] for order in range(1, len(candidates) + 1))
        return next((given for given in sets if given is not None), None)


def possible_d_sep(pag: Pag) -> list[list[int]]:
    """For each gene, those that it reaches through colliders and triangles."""
    m = pag.mark
    onward = {
        (a, b): [(b, c) for c in m[b] if c != a and (c in m[a] or m[a][b] == m[c][b] == ARROW)]
        for a, around in enumerate(m)
        for b in around
    }
    reached = []
    for x, around in enumerate(m):
        seen = front = {(x, b) for b in around}
        while front := {step for edge in front for step in onward[edge]} - seen:
            seen |= front
        reached.append(sorted({b for _, b in seen} - {x}))
    return reached


def warn_if_long(sizes: list[int], m_max: float, test: IndependenceTest) -> int:
    """The most tests that Possible-D-SEP sets of these sizes can take, with a warning if that is hours."""
    hour, total, affordable = _HOUR_OF_CALLS if test.serial else _HOUR_OF_TESTS, 0, 0
    for size, count in sorted(Counter(sizes).items()):
        total += count * (2**size if m_max >= size else sum(math.comb(size, k) for k in range(int(m_max) + 1)))
        affordable = size if total < hour // 60 else affordable
    if total > hour:
        warnings.warn(
            f"Possible-D-SEP has up to {max(sizes)} variables, so its search can take 10^{int(math.log10(total))} "
            f"tests: hours or far longer. pdsep_max={affordable} bounds it to about a minute; "
            "a small m_max also bounds it, and rfci does without it.",
            DataWarning,
            4,
        )
    return total


def _subsets_before(given: list[int], members: list[int]) -> int:
    """How many subsets of `members`, of the size of `given`, precede it in lexicographic order."""
    count, previous = 0, -1
    for place, gene in enumerate(given):
        left = len(given) - place - 1
        count += sum(math.comb(len(members) - k - 1, left) for k, m in enumerate(members) if previous < m < gene)
        if gene not in members:
            break
        previous = gene
    return count


def prune_by_d_sep(
    pag: Pag,
    test: IndependenceTest,
    reached: list[list[int]],
    tested: Callable[[int, int], bool],
    m_max: float,
) -> list[tuple[int, int, int, float, int]]:
    """Remove the edges that a subset of Possible-D-SEP separates. Returns x, y, order, least statistic and tests."""
    subsets, log = Subsets(test), []
    for x, around in enumerate(pag.mark):
        neighbours = list(around)
        if all((x, y) in pag.fixed for y in neighbours):
            reached[x] = []
        for y in neighbours:
            if not tested(x, y) or len(reached[x]) == len(neighbours):
                continue
            candidates, others = ([gene for gene in genes if gene != y] for genes in (reached[x], neighbours))
            for order in range(1, int(min(len(candidates), m_max)) + 1):
                given, least, tests = subsets.search(x, y, candidates, order)
                # The skeleton has tried the subsets of the neighbours, so they neither separate nor count.
                tests -= math.comb(len(others), order) if given is None else _subsets_before(given, others)
                log.append((x, y, order, least, tests))
                if given is not None:
                    pag.remove(x, y, given)
                    break
    return log


def vote(pag: Pag, test: IndependenceTest, majority: bool) -> None:
    """Decide each unshielded triple by the sets that separate its ends, and write that into the recorded sets."""
    ends = np.array([(a, b) for a, around in enumerate(pag.mark) for b in around if a < b], np.int32).reshape(-1, 2)
    pdag = Pdag(len(pag.mark), ends[:, 0], ends[:, 1], False)
    counts = tally(pdag, Skeleton.of(len(pag.mark), ends).graph(), test, None).tolist()
    tallies = dict(zip(map(tuple, pdag.triples.tolist()), counts, strict=True))
    slots, pag.ambiguous = pag.sets.slots, set()
    for a, b, c in pag.triples():
        with_b, total = tallies[a, b, c]
        # As in R, a triple whose ends no subset of their neighbours separates is a collider.
        total = max(total, 1)
        ambiguous = 2 * with_b == total if majority else 0 < with_b < total
        if ambiguous:
            pag.ambiguous |= {(a, b, c), (c, b, a)}
        for x, z in ((a, c), (c, a)):
            given = slots[x].setdefault(z, [])
            if not ambiguous and 2 * with_b < total:
                slots[x][z] = [gene for gene in given if gene != b]
            elif not ambiguous and b not in given:
                given.append(b)


def prune_triples(pag: Pag, subsets: Subsets, triples: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """Remove each edge of a triple that the separating set of its ends also separates. Returns the triples left.

    As in R, the triples that a removal opens go untested.
    """
    m = pag.mark
    for a, b, c in triples:
        given = [gene for gene in pag.sets.between(a, c) if gene != b]
        if not given or a not in m[b] or c not in m[b]:
            continue
        for end in (a, c):
            if subsets.search(end, b, given, len(given))[0] is not None:
                pag.remove(end, b, subsets.smallest(end, b, given) or given)
    return [(a, b, c) for a, b, c in triples if a in m[b] and c in m[b]]


def cuts_path(pag: Pag, subsets: Subsets, path: list[int]) -> bool:
    """Remove the first edge of a discriminating path that a subset of the separating set of its ends separates."""
    separating = pag.sets.between(path[0], path[-1])
    for x, y in pairwise(path):
        others = [gene for gene in separating if gene not in (x, y)]
        if given := subsets.smallest(x, y, others):
            pag.remove(x, y, given)
            m = pag.mark
            waiting = [(min(x, y), middle, max(x, y)) for middle in m[x] if middle in m[y]]
            for a, b, c in prune_triples(pag, subsets, waiting):
                if b not in pag.sets.between(a, c):
                    m[a][b] = m[c][b] = ARROW
            return True
    return False
