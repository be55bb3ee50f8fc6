"""Progress on standard error: bars in a terminal or notebook, plain lines in a log."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import Any

_SHORTEST_GAP_SECONDS = 5
_LONGEST_GAP_SECONDS = 600


class _Lines:
    """Lines thin out as the run goes on. All steps share one clock, so that many short ones do not flood a log."""

    def __init__(self) -> None:
        self._start = monotonic()
        self._due = float(_SHORTEST_GAP_SECONDS)

    def track(self, results: Iterable[Any], total: int, description: str) -> Iterator[Any]:
        shown = False
        for done, result in enumerate(results, 1):
            elapsed = monotonic() - self._start
            if elapsed >= self._due or (shown and done == total):
                clock = timedelta(seconds=int(elapsed))
                print(f"[{clock}] {description}: {done:,} of {total:,}", file=sys.stderr, flush=True)
                self._due = elapsed + min(max(elapsed / 4, _SHORTEST_GAP_SECONDS), _LONGEST_GAP_SECONDS)
                shown = True
            yield result


@contextmanager
def showing_progress() -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if console.is_interactive or console.is_jupyter:
        with Progress(console=console) as bars:
            yield bars
    else:
        yield _Lines()
