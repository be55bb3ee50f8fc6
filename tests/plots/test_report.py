import json
import os
import re
import subprocess
from html import unescape

import matplotlib
import matplotlib.pyplot as plt
import pytest

import grnbridge as gb

matplotlib.use("Agg")
HOSTILE = '</script><img src=x onerror="document.title=1">$^$'
# Types and clicks as a user would, then writes down what the page shows.
USER = """<script>
const shown = () => [...document.querySelectorAll("#edges tbody tr")]
  .map(row => [row.cells[1].textContent, row.cells[2].textContent]);
const seen = {start: shown(), images: document.images.length, loaded: performance.getEntriesByType("resource").length};
more.click(); seen.more = shown().length;
search.value = "g1"; search.dispatchEvent(new Event("input")); seen.searched = shown();
document.querySelector("#regulators button").click(); seen.clicked = [search.value, shown()];
seen.drawn = [...document.querySelectorAll("svg text")].map(label => label.textContent);
document.title += JSON.stringify(seen);
</script>"""


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_page_works_in_a_browser(needs, sim, tmp_path):
    network = gb.infer(sim.expression.rename(columns={"G3": HOSTILE}))
    page = tmp_path / "report.html"
    gb.report(network, page, gold=sim.truth)
    page.write_text(page.read_text() + USER)
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --disable-quic --dump-dom"
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [needs("chromium"), *flags.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(unescape(re.search("<title>Gene network report(.*?)</title>", dom)[1]))
    pairs = network.edges.iloc[:, :2].to_numpy().tolist()
    assert (seen["start"], seen["more"], seen["images"], seen["loaded"]) == (pairs[:25], 100, 1, 0)
    assert seen["searched"] == [pair for pair in pairs if "G1" in pair][:25]
    assert seen["clicked"][1] == [pair for pair in pairs if seen["clicked"][0] in pair][:25]
    assert HOSTILE in seen["drawn"]
    assert "14 genes x 120 samples" in dom


def test_an_empty_network_has_a_page(x, tmp_path):
    gb.report(gb.infer(x, "pc", threshold=1e3), tmp_path / "report.html")
    assert "<th>Edges</th><td>0</td>" in (tmp_path / "report.html").read_text()


def test_plots_show_their_data(sim):
    x = sim.expression.rename(columns={"G3": HOSTILE})
    network = gb.infer(x)
    scores = gb.evaluate(network, sim.truth)
    roc, _ = scores.plot()
    assert roc.lines[1].get_ydata()[1:].tolist() == scores.curve["recall"].tolist()
    neighbourhood = network.plot(HOSTILE, top=3)
    assert sum(bool(label.get_text()) for label in neighbourhood.texts) == 4
    matrix = gb.plot_matrix(gb.association(x))
    labels, best = [label.get_text() for label in matrix.get_xticklabels()], gb.infer(x, "relevance").edges.iloc[0]
    assert abs(labels.index(best["source"].replace("$", r"\$")) - labels.index(best["target"].replace("$", r"\$"))) == 1
    scatter = gb.plot_edge(x, HOSTILE, "G1")
    assert (scatter.collections[0].get_offsets() == x[[HOSTILE, "G1"]].to_numpy()).all()
    for axes in (neighbourhood, matrix, scatter):
        axes.figure.canvas.draw()
    assert "<img" not in network._repr_html_()
    assert "aupr" in scores._repr_html_()
