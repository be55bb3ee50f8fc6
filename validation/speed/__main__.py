"""Run the speed benchmark and print a Markdown table. Run nothing else on the machine meanwhile."""

import argparse
from functools import partial
from pathlib import Path

from validation.speed import files, headline, shapes, small_calls

CASES = headline.CASES | {
    case.__name__: case for case in (small_calls.small_calls, shapes.shapes, shapes.methods, shapes.blas, files.files)
}
ON_REAL_DATA = {"real": shapes.real, "priorpc": shapes.priorpc}


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:,.{0 if seconds >= 100 else 1}f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--data", type=Path, help=f"the folder that holds panel/, for {', '.join(ON_REAL_DATA)}")
    arguments = parser.parse_args()
    cases = CASES | {name: partial(case, arguments.data) for name, case in ON_REAL_DATA.items() if arguments.data}
    print("| Path | Genes x samples | grnbridge | Peer | Its time | Ratio | Note |\n|---|---|--:|---|--:|--:|---|")
    for name in arguments.cases or cases:
        for row in cases[name]():
            ratio = float(row.peer_seconds / row.seconds)
            times = (
                duration(row.seconds),
                row.peer,
                duration(row.peer_seconds),
                f"{ratio:,.{(ratio < 10) + (ratio < 1)}f}x",
            )
            print("|", " | ".join([row.path, row.input, *times, row.note]), "|", flush=True)


if __name__ == "__main__":
    main()
