"""Record the outputs of pcalg, minet, infotheo, HHG, GeneNet and ppcor on the grid, for machines that lack them.

Run `python r_reference/record.py` after changing a check or the grid. It asks R only for what is not recorded yet with
the installed versions, so it needs only those packages.
"""

import sys

import numpy as np

from grnbridge.r import package_version
from grnbridge.r.checks import recording
from grnbridge.r.checks.check import RECORDED_PACKAGES
from grnbridge.r.checks.grid import make_cases
from grnbridge.r.checks.validation import CHECKS, ask_r


def main() -> None:
    installed = {package: package_version(package) for package in RECORDED_PACKAGES}
    versions = {"base": package_version("base")} | {p: found or recording.version(p) for p, found in installed.items()}
    cases, before, answers = make_cases(), recording.cases(), []
    for check in (check for check in CHECKS if check.package in RECORDED_PACKAGES):
        for case, x in cases.items():
            holds = np.array_equal(x, before.get(case)) and versions[check.package] == recording.version(check.package)
            answer = recording.answer(check, case) if holds else None
            if answer is None and not installed[check.package]:
                sys.exit(f"Recording {check.name} needs the package {check.package}.")
            answers.append((check, case, answer or ask_r(check, check.subset(x)[0])))
    recording.save(cases, answers, versions)
    print(f"Recorded {len(answers)} outputs in {recording.FILE.stat().st_size:,} bytes from {versions}")


if __name__ == "__main__":
    main()
