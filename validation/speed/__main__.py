"""Run the speed benchmark and print a Markdown table. Run nothing else on the machine meanwhile."""

import argparse

from validation.speed import headline, small_calls

CASES = headline.CASES | {"small_calls": small_calls.small_calls}


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:,.{0 if seconds >= 100 else 1}f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    print("| Path | Genes x samples | grnbridge | Peer | Its time | Ratio | Note |\n|---|---|--:|---|--:|--:|---|")
    for name in parser.parse_args().cases or CASES:
        for row in CASES[name]():
            ratio = row.peer_seconds / row.seconds
            times = duration(row.seconds), row.peer, duration(row.peer_seconds), f"{ratio:,.{int(ratio < 10)}f}x"
            print("|", " | ".join([row.path, row.input, *times, row.note]), "|", flush=True)


if __name__ == "__main__":
    main()
