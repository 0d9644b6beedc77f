"""The one way in which spans that overlap are settled."""

from collections.abc import Iterable, Sequence


def best_apart(starts: Sequence[int], ends: Sequence[int], order: Iterable[int]) -> list[int]:
    """Take the spans in this `order`, each unless it overlaps one already taken. Returns their places.

    >>> best_apart([0, 4, 9], [8, 13, 13], order=[0, 1, 2])
    [0, 2]
    """
    taken, chosen = bytearray(max(ends, default=0)), []
    for place in order:
        start, end = starts[place], ends[place]
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            chosen.append(place)
    return chosen
