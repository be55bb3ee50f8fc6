"""Record the outputs of pcalg, minet, infotheo, HHG, GeneNet and ppcor on the grid, for machines that lack them.

Run `python r_reference/record.py` with all six installed, after changing a check or the grid.
"""

import sys

from grnbridge.r import package_version
from grnbridge.r.checks import recording
from grnbridge.r.checks.check import RECORDED_PACKAGES
from grnbridge.r.checks.grid import make_cases
from grnbridge.r.checks.validation import CHECKS, ask_r


def main() -> None:
    versions = {package: package_version(package) for package in ("base", *RECORDED_PACKAGES)}
    if not all(versions.values()):
        sys.exit(f"Some packages are missing: {versions}")
    cases = make_cases()
    answers = [
        (check, case, ask_r(check, check.subset(x)[0]))
        for check in CHECKS
        if check.package in RECORDED_PACKAGES
        for case, x in cases.items()
    ]
    recording.save(cases, answers, versions)
    print(f"Recorded {len(answers)} outputs in {recording.FILE.stat().st_size:,} bytes from {versions}")


if __name__ == "__main__":
    main()
