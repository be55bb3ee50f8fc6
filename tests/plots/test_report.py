import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest

import grnbridge as gb

matplotlib.use("Agg")
HOSTILE = '</script><img src=x onerror="document.title=1">$^$'


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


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


def test_the_page_names_files_and_counts_only_used_genes(tmp_path):
    details = {"rare_genes": ["c"], "constant_genes": ["d"], "n_samples": 9, "spoilt_samples": ["s3"]}
    network = gb.Network([("a", "b")], tuple("abcd"), details=details, inputs=("/private/folder/counts.tsv",))
    gb.report(network, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<td>counts.tsv</td>" in page
    assert "/private/folder" not in page
    assert "<td>2 genes x 9 samples</td>" in page
    assert "1 sample (nearly empty, or on another scale than the rest): s3" in page


def test_without_groups_the_heat_map_shows_samples(tmp_path):
    activities = pd.DataFrame({"a": [1.0, None, 3.0]}, ["first", "empty", "last"])
    gb.report([("a", "b")], tmp_path / "report.html", activities=activities)
    assert "<th></th><th>first</th><th>last</th></tr>" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(gb.InputError, match="pass activities too"):
        gb.report([("a", "b")], tmp_path / "report.html", groups=pd.Series({"first": "hot"}))


def test_estimates_are_explained(x, tmp_path):
    gb.report(gb.infer(x), tmp_path / "report.html")
    assert "<dt>noise_share</dt>" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "advice"), [({"reference": "cold"}, "pass groups too"), ({"drivers": pd.DataFrame()}, "got DataFrame")]
)
def test_options_that_would_be_ignored_are_refused(tmp_path, options, advice):
    with pytest.raises(gb.InputError, match=advice):
        gb.report([("a", "b")], tmp_path / "report.html", **options)
