"""Run the cross-check grid and print one Markdown row per check, as in docs/validation.md."""

import sys

import grnbridge as gb


def main() -> None:
    report = gb.validate()
    print("| Check | R function | Largest difference | Known difference in R |\n|---|---|--:|---|")
    for check, rows in report.table.groupby("check", sort=False):
        known = "; ".join(
            rows["known_difference"].dropna().astype(str).str.replace(r" \(by .*", "", regex=True).unique()
        )
        largest = rows["difference"].max()
        difference = "equal" if largest == 0 else f"{largest:.0e}"
        print(f"| {check} | `{rows['r_function'].iloc[0]}` | {difference} | {known} |")
    print(f"\n{report.summary()}")
    sys.exit(not report.passed)


if __name__ == "__main__":
    main()
