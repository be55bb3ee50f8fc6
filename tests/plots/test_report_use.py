"""The report's drivers, tables and picture in Chromium and Firefox, by mouse and by touch."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb

MARKUP = "<img src=x>"
GENES = [f"G{k}" for k in range(400)]
PICTURE = 'document.getElementById("picture").network'
INSIDE = f"""(() => {{
  const picture = {PICTURE}, frame = document.getElementById("picture");
  return !picture.physics.options.enabled && picture.body.data.nodes.getIds().every(id => {{
    const {{x, y}} = picture.canvasToDOM(picture.getPosition(id));
    return x > 0 && y > 0 && x < frame.clientWidth && y < frame.clientHeight;
  }});
}})()"""


def show(browser, folder, network, **options):
    gb.report(network, folder / "report.html", **options)
    browser.open(folder / "report.html")
    browser.wait_for(f"location.href.includes('/{folder.name}/') && !!document.getElementById('drawn')?.textContent")


def enter(browser, query, text, event="input"):
    browser.read(f"""{{ const box = document.querySelector({json.dumps(query)});
      box.value = {json.dumps(text)}; void box.dispatchEvent(new Event("{event}")); }}""")


def follow(browser, query, pointer="mouse"):
    x, y = browser.read(f"""{{ const link = document.querySelector({json.dumps(query)});
      link.scrollIntoView({{block: "center"}}); const box = link.getBoundingClientRect();
      [box.x + box.width / 2, box.y + box.height / 2] }}""")
    top = browser.read("scrollY")
    browser.press(x, y, pointer)
    return top


def opened(browser, gene):
    browser.wait_for(f"document.querySelector('#gene h3')?.textContent === {json.dumps(gene)}")


@pytest.fixture(scope="module")
def network():
    """G0 has 323 targets that pass and 27 that do not; G1 to G9 have ten each, by chance."""
    edges = [("G0", gene, 0.0 if gene == "G50" else 0.01 if k < 323 else 0.5) for k, gene in enumerate(GENES[50:])]
    edges = edges[:5] + [(GENES[1 + k % 9], GENES[100 + k], 0.9) for k in range(90)] + edges[5:]
    table = pd.DataFrame(edges, columns=["source", "target", "q_value"])
    table = table.assign(score=np.arange(len(table), 0.0, -1), directed=True, sign=1)
    return gb.Network(table[["source", "target", "score", "directed", "sign", "q_value"]], tuple(GENES))


@pytest.fixture(scope="module")
def experiment():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(200, (12, 400)), columns=GENES).rename(index="s{}".format)
    counts.iloc[4:8, :10] *= 2
    counts.iloc[8:, :10] *= 16
    prior = [(MARKUP if k < 10 else f"R{k // 10}", GENES[k]) for k in range(300)]
    return counts, prior, pd.Series(["cold"] * 4 + ["warm"] * 4 + [MARKUP] * 4, counts.index)


def test_the_page_leads_with_the_drivers(browser, experiment, tmp_path):
    counts, prior, groups = experiment
    found = gb.drivers(counts, prior, group_by=groups, reference="cold")
    show(browser, tmp_path, found.regulons, drivers=found)
    assert browser.texts("h2")[0] == "Drivers"
    assert sorted(browser.texts("#contrast option")) == [f"{MARKUP} against cold", "warm against cold"]
    for group in (MARKUP, "warm"):
        enter(browser, "#contrast", f"{group} against cold", "change")
        rows = found.of_group(group)
        assert browser.texts("#driven .dataTable tbody td:first-child") == rows["regulator"].tolist()[:25]
        leaders = found.leaders(group).groupby("direction")["regulator"].agg(list)
        assert browser.texts(".raised td:first-child") == leaders["raised"]
        assert browser.texts(".lowered td:first-child") == leaders["lowered"][::-1]
    assert browser.texts("#driven .samples th") == counts.index.tolist()
    heat = found.activities[MARKUP]
    drawn = [float(text) for text in browser.texts("#driven .heat tbody tr:first-child td")]
    assert drawn == ((heat - heat.mean()) / heat.std()).round(1).tolist()
    follow(browser, ".raised a", "touch")
    opened(browser, MARKUP)
    targets = found.targets(MARKUP, "warm")
    assert browser.texts(".changes tbody td:first-child") == targets["target"].tolist()
    changes = [float(text) for text in browser.texts(".changes tbody td:nth-child(4)")]
    assert changes == [float(f"{value:.3g}") for value in targets["log2_fold_change"]]
    assert browser.read("document.images.length") == 0


def test_drivers_without_q_values_say_why(browser, experiment, tmp_path):
    counts, prior = experiment[0].iloc[::3], experiment[1]
    found = gb.drivers(counts, prior, group_by=pd.Series([*"abcd"], counts.index), reference="a")
    show(browser, tmp_path, found.regulons, drivers=found)
    assert "no replicates" in " ".join(browser.texts(".caution"))
    assert "There are no q-values" in browser.texts("#driven > p")[0]


def test_a_result_table_has_drivers_but_no_heat_map(browser, experiment, tmp_path):
    found = gb.drivers(pd.Series(np.linspace(3, -3, 400), GENES), experiment[1])
    show(browser, tmp_path, found.regulons, drivers=found)
    assert browser.texts(".raised a")[0] == MARKUP
    assert browser.texts(".heat") == []


def test_groups_are_ranked_against_the_reference(browser, experiment, tmp_path):
    counts, prior, groups = experiment
    activities = gb.drivers(counts, prior, group_by=groups).activities
    show(browser, tmp_path, prior, activities=activities, groups=groups, reference="cold")
    enter(browser, "#ranking .filters input", "warm")
    ranked = gb.rank_regulators(activities, groups, "cold").query("group == 'warm'")["regulator"].tolist()
    assert browser.texts("#ranking tbody a") == ranked[:25]
    assert ranked[0] == MARKUP


def test_tables_filter_download_and_keep_their_place(browser, network, tmp_path):
    show(browser, tmp_path, network)
    assert browser.texts("#edges tbody tr:first-child td")[-1] == "<1e-37"
    for text, ranks in (("<3", [1, 2]), (">=439", [439, 440]), ("7..9", [7, 8, 9]), ("12", [12])):
        enter(browser, "#edges .filters input", text)
        assert browser.texts("#edges tbody td:first-child") == list(map(str, ranks))
    enter(browser, "#edges .filters input", "many")
    assert browser.read("document.querySelectorAll('[aria-invalid=true]').length") == 1
    top = follow(browser, "#edges tbody a")
    opened(browser, "G0")
    assert browser.texts("#gene section > p")[0].startswith("The best 323 of 350; 27 not shown. 323 pass")

    enter(browser, "#gene .filters td:nth-child(2) input", "<=300")
    follow(browser, "#gene .next")
    second_page = browser.texts("#gene tbody a")
    assert second_page == network.edges.query("score <= 300")["target"].tolist()[25:50]
    browser.read("""URL.createObjectURL = blob => { blob.text().then(text => window.csv = text); return "#"; };
      HTMLAnchorElement.prototype.dispatchEvent = function () { window.filename = this.download; }; 0""")
    follow(browser, "#gene .buttons-csv")
    rows = list(csv.reader(io.StringIO(browser.wait_for("window.csv"))))
    assert (rows[0], len(rows)) == (["target", "score", "q_value", "rank"], 1 + 273)
    assert browser.read("window.filename") == "G0-targets-it-activates.csv"

    follow(browser, "#gene tbody a")
    opened(browser, second_page[0])
    browser.read("history.back()")
    opened(browser, "G0")
    assert browser.texts("#gene tbody a") == second_page
    browser.read("history.back()")
    browser.wait_for(f"!document.querySelector('#gene h3') && Math.abs(scrollY - {top}) < 2")


@pytest.mark.parametrize("pointer", ["mouse", "touch"])
def test_the_picture(browser, network, tmp_path, pointer):
    def press(gene, times):
        x, y = browser.read(f"""{{ const frame = document.getElementById("picture"); frame.scrollIntoView();
          const box = frame.getBoundingClientRect(), at = {PICTURE}.canvasToDOM({PICTURE}.getPosition({gene}));
          [box.x + at.x, box.y + at.y] }}""")
        browser.press(x, y, pointer, times)

    show(browser, tmp_path, network)
    enter(browser, "#amount", "20", "change")
    assert browser.read(f"{PICTURE}.body.data.edges.map(line => line.dashes)") == [False] * 5 + [True] * 15
    browser.wait_for(INSIDE)
    press(0, 1)
    browser.wait_for(f"{PICTURE}.body.data.edges.length === 30 && {INSIDE}")
    press(3, 2)
    opened(browser, "G3")
    browser.wait_for(INSIDE)
