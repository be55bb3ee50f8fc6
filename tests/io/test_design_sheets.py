"""Sample sheets as archives, pipelines and screens write them."""

import gzip

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.genes.matching import GeneNames
from grnbridge.io.designs.design_columns import DesignOptions, design_of
from grnbridge.io.designs.sample_tables import rows_for
from grnbridge.methods.groups import group_members

SAMPLES = pd.Index(["m2", "m1"])
GENES = pd.Index(["STAT1", "IRF1", "NKX2-1", "NKX2", "ab_c", "YDR1C"])


def designed(table, samples=None, genes=GENES, regulators=(), names=None, **options):
    samples = table.index if samples is None else samples
    return design_of(rows_for(table, samples), samples, genes, regulators, DesignOptions(table, **options), names)


def perturbed(*labels, **options):
    return designed(pd.DataFrame({"perturbed": ["IRF1", *labels]}), **options).perturbed.tolist()[1:]


@pytest.mark.parametrize(
    "text",
    [
        "Run,Sample Name,diet\nm1,GSM1,fat\nm2,GSM2,lean",
        "Run,Library Name,diet\nSRR1,m1,fat\nSRR2,m1,fat\nSRR3,m2,lean",
        "diet,mouse\nfat,m1\nlean,m2\nlean,m3",
        "sample,fastq_1,diet\nm1,a.fq,fat\nm1,b.fq,fat\nm2,c.fq,lean",
        "sample,run_accession,diet\nx,m1,fat\nx,m2,lean",
    ],
)
def test_samples_are_found_in_the_column_that_names_them(write, text):
    assert rows_for(gb.read_design(write(text)), SAMPLES)["diet"].tolist() == ["lean", "fat"]


def test_two_columns_that_name_the_samples_differently_are_not_guessed():
    with pytest.raises(gb.InputError, match="'mouse', the column 'mate', in different rows"):
        rows_for(pd.DataFrame({"mouse": ["m1", "m2"], "mate": ["m2", "m1"]}), SAMPLES)


def test_lanes_may_differ_only_in_what_is_not_used(write):
    sheet = gb.read_design(write("sample,lane,diet\nm1,L1,fat\nm1,L2,fat\nm2,L1,lean"))
    assert sheet.to_dict() == {"diet": {"m1": "fat", "m2": "lean"}}
    with pytest.raises(gb.InputError, match="contradict each other for the samples m1, in lane"):
        designed(sheet, SAMPLES, covariates="lane")


def test_a_series_matrix_gives_each_characteristic_a_column(tmp_path):
    lines = [
        '!Series_title|"Diets"',
        '!Sample_title|"m1"|"m2"',
        '!Sample_geo_accession|"GSM1"|"GSM2"',
        '!Sample_characteristics_ch1|"sex: f"|"age: 9"',
        '!Sample_characteristics_ch1|"age: 12"|""',
        "!series_matrix_table_begin",
    ]
    (file := tmp_path / "GSE1_series_matrix.txt.gz").write_bytes(
        gzip.compress("\n".join(lines).replace("|", "\t").encode())
    )
    sheet = gb.read_design(file)
    assert sheet["age"].to_dict() == {"GSM1": 12, "GSM2": 9}
    assert rows_for(sheet, SAMPLES)["sex"].fillna("").tolist() == ["", "f"]


@pytest.mark.parametrize("samples", [["b.2", "X1.a"], ["out/b 2.sorted.bam", "out/1-a.bam"]])
def test_respelt_samples_are_matched(samples):
    assert rows_for(pd.DataFrame({"n": [1, 2]}, ["1-a", "b 2"]), pd.Index(samples))["n"].tolist() == [2, 1]


def test_names_that_r_spells_alike_are_not_guessed():
    with pytest.raises(gb.InputError, match="no row for 1"):
        rows_for(pd.DataFrame({"n": [1, 2]}, ["a-1", "a+1"]), pd.Index(["a.1"]))


def test_a_row_that_follows_itself_starts_a_series(write):
    with pytest.warns(gb.DataWarning, match="itself for b"):
        sheet = gb.read_design(write("isTs,prevCol,del.t,condName\nTRUE,NA,NA,a\nTRUE,b,4,b\nTRUE,b,3,c\n"))
    assert sheet[["series", "time"]].to_numpy().tolist() == [["a", 0], ["b", 0], ["b", 3]]


def test_a_series_named_on_its_first_row_is_filled_in_the_order_of_the_sheet():
    sheet = pd.DataFrame({"series": ["x", None, None, "y", None], "time": [0, 1, np.nan, 0, 1]}, list("abcde"))
    assert designed(sheet, sheet.index[::-1]).series.tolist() == [1, 1, -1, 0, 0]
    with pytest.warns(gb.DataWarning, match="'flask' has one sample"):
        designed(sheet.rename(columns={"series": "flask"}), series="flask")


@pytest.mark.parametrize(("name", "flag"), [("Perturbation", "perturbed"), ("KO", "perturbed"), ("Time point", "time")])
def test_a_column_that_resembles_a_role_is_pointed_out(name, flag, caplog):
    sheet = pd.DataFrame({name: ["a", "b"]})
    designed(sheet, covariates=name)
    assert "is not used" not in caplog.text
    designed(sheet)
    assert f"{name!r} is not used as {flag}. To use it, set {flag} (--{flag})" in caplog.text


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_spaces_make_no_group(dtype):
    labels = pd.Series(["fat ", "fat", "fat\xa0", "no fat", "no\xa0fat", None], dtype=dtype)
    members = group_members(None, labels.index, labels, None)
    assert {group: rows.tolist() for group, rows in members.items()} == {"fat": [0, 1, 2], "no fat": [3, 4]}


@pytest.mark.parametrize(
    ("labels", "genes"),
    [
        (["sgSTAT1_2", "STAT1-g1", "STAT1g2", "STAT1.3", "shSTAT1#1", "STAT1_sgRNA_2", "STAT1 KO"], "STAT1"),
        (["STAT1|NT", "STAT1+ctrl", "ctrl_STAT1", "STAT1_NegCtrl0__STAT1_NegCtrl0", "STAT1_1;STAT1_2"], "STAT1"),
        (["STAT1_IRF1", "IRF1|STAT1", "sgSTAT1_1_sgIRF1_2", "STAT1g1&IRF1g2"], "IRF1\tSTAT1"),
        (["NKX2-1", "NKX2-1_2", "sgNKX2-1"], "NKX2-1"),
        (["ab_c", "ab_c_1"], "ab_c"),
        (["INTERGENIC5", "NO_SITE_12", "NTg5", "sgNC1", "non_targeting_3", "NT_1|NT_2", "neg_ctrl"], ""),
    ],
)
def test_guides_and_joint_labels_give_their_genes(labels, genes):
    assert perturbed(*labels) == [genes] * len(labels)


def test_controls_can_be_named():
    labels = "AAVS1", "AAVS1_2", "sgAAVS1-1", "STAT1+aavs1", "Olfr7", "YDR1C"
    assert perturbed(*labels, controls=["AAVS1", "Olfr", "YDR1C"]) == ["", "", "", "STAT1", "", ""]
    with pytest.warns(gb.DataWarning, match="is the control AVS1"):
        perturbed("STAT1", controls="AVS1")
    with pytest.raises(gb.InputError, match="needs a column of perturbed genes"):
        designed(pd.DataFrame({"n": [1, 2]}), controls="AAVS1")


def test_an_unknown_label_is_never_silently_a_source():
    with pytest.warns(gb.DataWarning, match=r"YDR1C-A, mystery.*controls \(--control\)"):
        assert perturbed("mystery", "YDR1C-A") == ["mystery", "YDR1C-A"]
    assert perturbed("mystery_1", regulators=["mystery"]) == ["mystery"]


HUMAN = pd.Index(["TP53", "MYC", "STAT1", "IRF1", "JUN", "FOS", "GAPDH", "ACTB", "A2M", "A1BG", "CD4", "CD8A"])


def test_labels_of_a_known_organism_are_genes_or_stop_the_run():
    options = {"genes": HUMAN, "names": GeneNames.of(HUMAN, "human")}
    labels = ["7157", "Trp53", "sgGATA1_2", "STAT1_2", "STAT1 (2)", "GATA1_1", "MYC_GATA1", "NT_1", "7157_4609"]
    found = ["TP53", "TP53", "GATA1", "STAT1", "STAT1", "GATA1", "GATA1\tMYC", "", "MYC\tTP53"]
    assert perturbed(*labels, **options) == found
    for label in ("AAVS1_2", "luciferase"):
        with pytest.raises(gb.InputError, match=rf"{label}.*controls \(--control\).*regulators \(--regulators\)"):
            perturbed(label, **options)
