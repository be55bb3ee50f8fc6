"""The report as a user meets it in Chromium, for a network of a bacterium's size."""

import csv
import io
import json
import os
import re
import subprocess
from html import unescape

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.errors import DataWarning

MARKUP, FORMULA = '</script><img src=x onerror="document.title=1">&amp;', "+SUM(1,2)"
# Types and clicks as a user would, then writes down what the page shows.
USER = """<script type="module">
const one = query => document.querySelector(query), all = query => [...document.querySelectorAll(query)];
const texts = query => all(query).map(node => node.textContent);
const pairs = () => all("#edges tbody tr").map(row => [row.cells[1].textContent, row.cells[2].textContent]);
const filter = text => { one("#edges input").value = text; one("#edges input").dispatchEvent(new Event("input")); };
const pause = () => new Promise(done => setTimeout(done, 300));
const seen = {start: pairs(), linked: texts("#gene h3, #gene h4, #gene section > p"), heat: texts("#heat th")};
seen.overflow = document.documentElement.scrollWidth - innerWidth; seen.width = innerWidth;
seen.cautions = texts(".caution"); seen.precision = texts("#precision b");
filter("g1"); seen.filtered = pairs(); filter("");
URL.createObjectURL = blob => { blob.text().then(text => seen.csv = text); return "#"; };
HTMLAnchorElement.prototype.dispatchEvent = () => true;
filter("G0"); one("#edges .buttons-csv").click(); await pause(); filter("");
one("#edges th").click(); await pause(); one("#edges th").click(); await pause(); seen.last = pairs()[0];
for (const name of ["g1", "G1x", "lonely", "rare"]) {
  one("#search").value = name; one("#finder").requestSubmit(); await pause();
  seen[name] = texts("#gene h3, #gene > p").join(" ");
}
const picture = one("#picture").network, labels = () => picture.body.data.nodes.map(node => node.label);
one("#best").click(); seen.drawn = labels();
const pressed = {pointer: {DOM: {x: 0, y: 0}}, event: {srcEvent: {timeStamp: 0}}};
picture.emit("click", {nodes: [picture.body.data.nodes.getIds()[0]], ...pressed}); seen.expanded = labels();
one("#locate").value = "G3999"; one("#locator").requestSubmit(); seen.located = labels();
seen.images = document.images.length; seen.loaded = performance.getEntriesByType("resource").length;
parent.postMessage(JSON.stringify(seen), "*");
</script>"""
# Chromium's window cannot be as narrow as a phone, but a frame can.
FRAME = """<iframe src="report.html#gene=G0" width="{}" height="800"></iframe>
<script>onmessage = event => document.title = event.data</script>"""


@pytest.fixture(scope="module")
def network():
    rng, genes = np.random.default_rng(0), [f"G{k}" for k in range(4000)]
    pairs = [(source, target) for source in genes[1:200] for target in rng.choice(genes[200:], 150, replace=False)]
    edges = pd.DataFrame(pairs, columns=["source", "target"]).assign(score=rng.uniform(1, 2, len(pairs)), sign=1)
    # G0's one repression is the worst edge of all.
    own = [(MARKUP, 4, 1), (FORMULA, 3, 1), *((gene, 1.5, 1) for gene in genes[200:500]), ("G3999", 0.1, -1)]
    edges = pd.concat([edges, pd.DataFrame(own, columns=["target", "score", "sign"]).assign(source="G0")])
    edges = edges.assign(directed=True)[["source", "target", "score", "directed", "sign"]]
    return gb.Network(edges, (*genes, MARKUP, FORMULA, "lonely", "rare"), details={"rare_genes": ["rare"]})


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_works_in_a_browser(needs, network, tmp_path, width):
    page, frame = tmp_path / "report.html", tmp_path / "frame.html"
    activities = pd.DataFrame({"G1": [0, 1, 5, 6, np.nan], "G2": [3, 4, 0, 1, np.nan]}, list("abcde"))
    groups = pd.Series(["cold", "cold", "hot", "hot", "hot"], list("abcde"))
    with pytest.warns(DataWarning, match="no record of its regulators"):
        gb.report(network, page, gold=network.edges.iloc[:100:4], activities=activities, groups=groups)
    page.write_text(page.read_text("utf-8") + USER, "utf-8")
    frame.write_text(FRAME.format(width))
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --virtual-time-budget=5000"
    flags += " --disable-component-update --disable-sync --disable-quic --dump-dom"
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [needs("chromium"), *flags.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", frame.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(unescape(re.search("<title>(.*?)</title>", dom, re.DOTALL)[1]))
    pairs = network.edges.iloc[:20_000, :2].to_numpy().tolist()

    assert (seen["width"], seen["images"], seen["loaded"]) == (width, 1, 0)
    assert seen["overflow"] <= 0
    assert (seen["start"], seen["last"]) == (pairs[:25], pairs[-1])
    assert seen["filtered"] == [pair for pair in pairs if "G1" in pair][:25]
    assert [row[2] for row in csv.reader(io.StringIO(seen["csv"]))][:3] == ["target", MARKUP, f"'{FORMULA}"]
    assert seen["linked"] == [
        "G0",
        "Targets it activates",
        "The best 200 of 302; 102 not shown.",
        "Targets it represses",
        "All 1.",
    ]
    assert seen["g1"] == "G1"
    assert re.match(r"There is no gene named G1x .* Similar names: G1 ", seen["G1x"])
    assert "has no edges" in seen["lonely"]
    assert "too rarely detected" in seen["rare"]
    assert MARKUP in seen["drawn"]
    assert set(seen["drawn"]) < set(seen["expanded"])
    assert "G3999" in set(seen["located"]) - set(seen["expanded"])
    assert seen["heat"] == ["", "cold (2)", "hot (2)", "G2", "G1"]
    assert seen["precision"] == ["25.0%", "2.5%"]
    assert "no record of its regulators" in " ".join(seen["cautions"])
