"""Run the speed benchmark and print Markdown tables. Run nothing else on the machine meanwhile."""

import argparse
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from validation.speed import answers, commands, compat_calls, files, gpu, headline, measures, methods
from validation.speed.timing import Row, on_each_shape


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:,.{0 if seconds >= 100 else 1}f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def ratio(row: Row) -> str:
    times = float(row.peer_seconds / row.seconds)
    return f"{times:,.{(times < 10) + (times < 1)}f}x"


def _line(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_rows(rows: Iterable[Row]) -> None:
    print("\n| Path | Input | grnbridge | Peer | Its time | Ratio | Note |\n|---|---|--:|---|--:|--:|---|")
    for row in rows:
        _line(row.path, row.input, duration(row.seconds), row.peer, duration(row.peer_seconds), ratio(row), row.note)


def print_grid(cells: Iterable[tuple[str, Row]]) -> None:
    """One line per path, and one column per shape of input."""
    for number, (path, group) in enumerate(groupby(cells, lambda cell: cell[1].path)):
        rows = dict(group)
        if not number:
            print(f"\n| Path | Peer | {' | '.join(rows)} |\n|---|---|{'--:|' * len(rows)}")
        texts = (
            f"**{ratio(row)}** {duration(row.seconds)}<br>{row.input}".removesuffix("<br>") for row in rows.values()
        )
        _line(path, next(iter(rows.values())).peer, *texts)


TABLES = {"measures": measures.COMPARISONS, "methods": methods.COMPARISONS}
GRIDS = {"compat": compat_calls.compat, "files": files.files}
LISTS = {
    case.__name__: case
    for case in (
        headline.headline,
        headline.blas,
        measures.labelled,
        commands.commands,
        answers.answers,
        answers.regulators,
        gpu.gpu,
    )
}
DEFAULT = ("headline", "blas", "measures", "labelled", "methods", "compat", "files", "commands", "answers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(DEFAULT)} (the default), or gpu")
    parser.add_argument("--data", type=Path, help="the folder that holds panel/, for the rows on real data")
    parser.add_argument("--only", nargs="+", default=(), help="for measures or methods: just these")
    arguments = parser.parse_args()
    for name in arguments.cases or DEFAULT:
        if name in TABLES:
            print_grid(on_each_shape(TABLES[name], arguments.data, arguments.only))
        elif name in GRIDS:
            print_grid(GRIDS[name](arguments.data))
        else:
            print_rows(LISTS[name](arguments.data))


if __name__ == "__main__":
    main()
