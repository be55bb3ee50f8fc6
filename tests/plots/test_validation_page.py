import json
import os
import re
import subprocess
from html import escape, unescape

import pandas as pd

from grnbridge.r.checks import recording
from grnbridge.r.checks.validation import CHECKS, COLUMNS, Validation

FAILURE = "<b>gene</b> differs: " + "ENSG00000141510_" * 8
ABSENT = "R package pcalg is not installed"
# Frames, because a headless window cannot be as narrow as a phone.
MEASURE = """<script>onload = () => {
document.title = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, problems = [...page.querySelectorAll(".problem")];
  const seen = {problems: problems.map(box => [box.innerText, box.getBoundingClientRect().top])};
  seen.headings = [...page.querySelectorAll("h2")].map(heading => heading.textContent);
  page.querySelectorAll("details").forEach(part => part.open = true);
  seen.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  seen.rows = page.querySelectorAll("tbody tr").length;
  return seen;
})); };</script>"""


def whole_grid():
    usual = {"status": "pass", "reference": "live", "r_version": "4.3", "difference": 1e-15, "seconds": 0.1, "note": ""}
    rows = [
        usual | {"check": check.name, "r_function": check.function, "tolerance": check.tolerance, "data": case}
        for check in CHECKS
        for case in recording.cases()
    ]
    rows[-1] |= {"status": "fail", "difference": 0.3, "note": FAILURE}
    for row in rows[-41:-1]:
        row |= {"status": "not run", "reference": None, "difference": None, "note": ABSENT}
    return Validation(pd.DataFrame(rows, columns=COLUMNS))


def test_problems_are_on_the_first_screen_of_a_phone_and_a_laptop(needs, tmp_path):
    validation, page = whole_grid(), tmp_path / "page.html"
    validation.write_html(page)
    frames = (
        f'<iframe width={width} height=800 srcdoc="{escape(page.read_text())}"></iframe>' for width in (390, 1280)
    )
    page.write_text("<!doctype html><meta charset=utf-8><title></title>" + "".join(frames) + MEASURE)
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --disable-quic --dump-dom"
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [needs("chromium"), *flags.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    phone, laptop = json.loads(unescape(re.search("<title>(.*?)</title>", dom)[1]))
    n_passed = len(validation.table) - 41
    for seen in (phone, laptop):
        (failure, _), (unrun, top) = seen["problems"]
        assert FAILURE in failure
        assert ABSENT in unrun
        assert top < 800
        assert seen["headings"] == ["Failed (1)", "Not run (40)", f"Passed ({n_passed})"]
        assert (seen["overflow"], seen["rows"]) == (0, n_passed)
