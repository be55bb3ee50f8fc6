import anndata
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import grnbridge as gb
from grnbridge.cli.main import main
from validation import drivers as benchmark
from validation.drivers import paired_counts, shuffled

pytestmark = pytest.mark.filterwarnings("ignore::grnbridge.DataWarning")


def small(seed, effect=0.0, donors=4):
    return paired_counts(seed, effect, donors, genes=1500, regulators=60)


def found_in(study, **options):
    options = {"group_by": "group", "reference": "a", "design": study.design} | study.options | options
    return gb.drivers(study.x, study.regulons, **options)


def passing(table):
    return table["regulator"][table["q_value"] <= 0.05].tolist()


def cells_of(study, each=40, seed=0):
    """Each sample's reads, dealt out to cells of unequal depth."""
    random = np.random.default_rng(seed)
    depths = random.lognormal(-6.5, 0.4, (len(study.x) * each, 1))
    counts = random.poisson(np.repeat(study.x.to_numpy(), each, axis=0) * depths * 2)
    obs = study.design.loc[study.design.index.repeat(each)].reset_index(drop=True).add_prefix("c", axis=0)
    return anndata.AnnData(sparse.csr_matrix(counts), obs, study.x.T[[]])


@pytest.mark.parametrize("test", [benchmark.Study.drivers, benchmark.Study.ranking])
def test_four_donors_without_an_effect_rarely_have_a_driver(test):
    assert sum(bool(passing(test(small(seed)))) for seed in range(30)) <= 4


@pytest.mark.parametrize(("effect", "direction", "place"), [(0.6, "raised", 0), (-0.6, "lowered", -1)])
def test_a_planted_driver_is_found_with_its_targets(effect, direction, place):
    study = small(1, effect)
    found = found_in(study)
    row = found.regulators.iloc[place]
    assert (row["regulator"], row["direction"]) == ("R0", direction)
    assert row["q_value"] == found.regulators["q_value"].min() < 0.01
    targets = found.targets("R0")
    assert set(targets["target"]) <= set(study.regulons.query("source == 'R0'")["target"])
    assert (targets["log2_fold_change"] * targets["weight"]).median() == pytest.approx(effect / np.log(2), rel=0.25)
    assert targets["target"][0] in row["leading_targets"].split(", ")


def test_pairing_gains_power():
    study = small(2, 0.35)
    paired, unpaired = (found_in(study, covariates=each).regulators for each in (["donor"], None))
    assert "R0" in passing(paired)
    assert "R0" not in passing(unpaired)


def test_random_genes_do_not_pass_where_most_genes_move():
    study = small(3)
    study.x.iloc[4:] = (study.x.iloc[4:] * np.random.default_rng(0).lognormal(0, 1, 1500)).astype(int)
    assert sum(bool(passing(shuffled(study, seed).drivers())) for seed in range(20)) <= 3


def test_a_regulators_own_change_and_its_twin_are_shown():
    study = small(1, 0.6)
    twin = study.regulons.query("source == 'R0'").assign(source="Twin")
    study.x["R0"] = (study.x.sum(axis=1) / 1500 * np.repeat([1, 4], 4)).astype(int)
    rows = found_in(study._replace(regulons=pd.concat([twin, study.regulons]))).regulators.set_index("regulator")
    assert rows.index[:2].tolist() == ["R0", "Twin"]
    assert rows["own_change"]["R0"] == pytest.approx(2, abs=0.2)
    assert rows["detected"][:2].tolist() == [1, 0]
    assert rows["shared_with"][:2].tolist() == ["Twin", "R0"]


def test_cells_are_summed_by_replicate_or_else_describe_themselves():
    study = small(1, 0.8)
    cells = cells_of(study)
    summed = gb.drivers(cells, study.regulons, group_by="group", reference="a", replicate="donor")
    assert len(summed.activities) == 8
    assert (passing(summed.regulators), summed.notes) == (["R0"], ())
    assert "these cells only" in repr(gb.drivers(cells, study.regulons, group_by="group"))
    with pytest.raises(gb.InputError, match="by 'group' there are only 2"):
        gb.drivers(cells, study.regulons, group_by="group", replicate="group")


def test_labels_that_are_no_genes_can_be_groups():
    study = small(1, 0.6)
    study.design["perturbed"] = study.design["group"]
    assert passing(found_in(study, group_by="perturbed", controls=["a", "b"]).regulators) == ["R0"]


def test_donors_that_differ_are_no_effect_of_their_group():
    def hits(seed):
        study = small(seed, donors=6)
        design = study.design[:6].assign(group=[*"aaabbb"])
        cells = cells_of(study._replace(x=study.x[:6], design=design))
        return passing(gb.drivers(cells, study.regulons, group_by="group", replicate="donor").regulators)

    assert sum(bool(hits(seed)) for seed in range(10)) <= 1


def test_the_reference_decides_the_direction():
    study = small(1, 0.8, donors=6)
    study.design.loc[["S4", "S5"], "group"] = "c"
    found = found_in(study, reference="b", covariates=None)
    assert found.regulators["group"].unique().tolist() == ["a", "c"]
    assert [found.of_group(group)["regulator"].iloc[-1] for group in "ac"] == ["R0", "R0"]


def test_a_large_change_in_a_third_group_hides_none():
    study = small(1, 0.6, donors=6)
    targets = study.regulons.query("source == 'R0'")["target"]
    study.x.loc[["S4", "S5"], targets] *= 30
    study.design.loc[["S4", "S5"], "group"] = "c"
    assert "R0" in passing(found_in(study).of_group("b"))


def test_a_covariate_that_is_the_group_is_refused():
    study = small(0)
    study.design["batch"] = study.design["group"].str.upper()
    with pytest.raises(gb.InputError, match="determine the groups"):
        found_in(study, covariates=["batch"])
    with pytest.raises(gb.InputError, match="determine the groups"):
        study._replace(options={"covariates": ["batch"]}).ranking()
    with pytest.raises(gb.InputError, match="none of the groups"):
        found_in(study, reference="z")


def test_regulons_learned_from_the_same_samples_get_no_p_values():
    study, other = small(1, 0.6), small(2)
    network = gb.infer(study.x, regulators=["G1", "G2", "G3"])
    for learned in (network, network.regulons()):
        for test in (benchmark.Study.drivers, benchmark.Study.ranking):
            assert test(study._replace(regulons=learned))["q_value"].isna().all()
            assert test(other._replace(regulons=learned))["q_value"].notna().all()


@pytest.mark.parametrize(
    "columns",
    [
        {"statistic": "stat", "log2_fold_change": "log2FoldChange", "p_value": "pvalue"},
        {"statistic": "t", "log2_fold_change": "logFC", "p_value": "P.Value"},
        {"log2_fold_change": "logFC", "p_value": "PValue"},
    ],
)
def test_a_result_table_is_a_contrast(columns, tmp_path):
    study = small(1, -0.6)
    table = found_in(study).genes.set_index("gene")[list(columns)].rename(columns=columns).rename_axis(None)
    table.iloc[5] = np.nan
    table.to_csv(tmp_path / "results.csv")
    rows = gb.drivers(table, study.regulons).regulators
    assert rows["regulator"].iloc[-1] == "R0"
    assert "R0" in passing(rows)
    pd.testing.assert_frame_equal(gb.drivers(tmp_path / "results.csv", study.regulons).regulators, rows)
    activities = gb.activity(table, study.regulons).loc["contrast"]
    np.testing.assert_allclose(activities[rows["regulator"]], rows["ulm"])


def test_unusable_contrasts_are_refused():
    study = small(0)
    with pytest.raises(gb.InputError, match="group_by"):
        gb.drivers(study.x, study.regulons)
    table = pd.DataFrame({"t": 1.0, "logFC": 1.0, "cluster": [0, 1] * 750}, study.x.columns)
    with pytest.raises(gb.InputError, match="several contrasts"):
        gb.drivers(table, study.regulons)


def test_figures_show_the_leaders():
    found = found_in(small(1, 0.6))
    assert found.plot(ax=Figure().subplots()).get_yticklabels()[-1].get_text() == "R0"
    volcano = found.plot("R0", ax=Figure().subplots())
    assert sum(len(each.get_offsets()) for each in volcano.collections[1:]) == len(found.targets("R0"))
    heat = found.plot_samples(ax=Figure().subplots()).images[0].get_array()
    assert heat[0, 4:].mean() > 0 > heat[0, :4].mean()


def test_both_commands_write_the_functions_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = small(1, 0.6)
    study.x.T.to_csv("x.csv")
    study.design.to_csv("design.csv", index_label="sample")
    study.regulons.to_csv("prior.csv", index=False)
    options = [
        "x.csv",
        "--prior",
        "prior.csv",
        "--design",
        "design.csv",
        "--group-by",
        "group",
        "--reference",
        "a",
        "--covariate",
        "donor",
    ]
    for command in (["drivers", "--figures", "paper.svg"], ["activity"]):
        with pytest.raises(SystemExit, match="0"):
            main([*command, *options])
    written = pd.read_csv("drivers.tsv", sep="\t")
    np.testing.assert_allclose(written["q_value"], study.drivers()["q_value"])
    pd.testing.assert_frame_equal(pd.read_csv("activity_ranking.tsv", sep="\t"), written)
    assert pd.read_csv("drivers_targets.tsv", sep="\t")["regulator"][0] == "R0"
    assert all("<svg" in (tmp_path / f"paper{label}.svg").read_text() for label in ("", "_targets", "_samples"))


def test_known_drivers_lead_real_contrasts(shared_data):
    mammary, blood = found_in(benchmark.mammary(shared_data)), found_in(benchmark.blood(shared_data))
    symbols = mammary.regulators["symbol"].tolist()
    assert "Elf5" in symbols[:5]
    assert "Trp63" in symbols[-5:]
    for found in (blood, gb.drivers(blood.genes.set_index("gene")["statistic"], benchmark.collectri(shared_data))):
        assert {"STAT1", "STAT2", "IRF9"} <= set(found.regulators["regulator"][:10])


def test_activities_beat_ulm_on_real_deletions(shared_data):
    table = benchmark.activities(shared_data)
    assert (table["default"] > 1.25 * table["ulm"]).all()
    assert (table["inferred with it"] >= table["default"]).all()
