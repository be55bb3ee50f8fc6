import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb

GENES = ["007", "HLA-A", "NA", "SEPT2", "7157"]
CLEAN = pd.DataFrame(np.arange(20).reshape(4, 5) * 1.25 - 3, list("abcd"), GENES)
TSV = CLEAN.T.to_csv(sep="\t", index_label="gene")
SPACED = TSV.replace("\t", " ")
ROWS = TSV.splitlines(keepends=True)[1:]

FORMS = {
    "tabs": TSV,
    "commas": TSV.replace("\t", ","),
    "commas and spaces": TSV.replace("\t", ", "),
    "semicolons and decimal commas": TSV.replace("\t", ";").replace(".", ","),
    "tabs and decimal commas": TSV.replace(".", ","),
    "spaces": SPACED,
    "spaces and decimal commas": SPACED.replace(".", ","),
    "aligned": CLEAN.T.to_string(),
    "CRLF": TSV.replace("\n", "\r\n"),
    "bare CR": TSV.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + TSV,
    "title, comments and empty lines": "Expression, batch 2\n\n#Note: made by hand\n"
    + TSV.replace("\nNA", "\n\n\t\t\t\t\n# x\nNA")
    + "\n\n",
    "padded title": "My study,,,,\n,,,,\n" + TSV.replace("\t", ","),
    "title above spaces": "Expression of genes\n" + SPACED,
    "header as a comment": "#" + TSV,
    "R's short header": TSV.removeprefix("gene\t"),
    "quoted": CLEAN.T.to_csv(quoting=2),
    "trailing separators": TSV.replace("\n", "\t\n"),
    "samples in rows": CLEAN.to_csv(index_label="sample"),
    "annotation": CLEAN.T.assign(Length=900, Chr="X", Symbol="s").to_csv(index_label="Geneid"),
    "names last": CLEAN.T.assign(gene=GENES).to_csv(index=False),
    "an empty column": TSV.replace("\t", "\t\t"),
    "UTF-16": TSV.replace("\n", "\r\n").encode("utf-16"),
    "row numbers": CLEAN.T.rename_axis("gene").reset_index().to_csv(),
    "BED": "#chr\tstart\tend\tgene_id\ta\tb\tc\td\n" + "".join(f"chr{k}\t5\t9\t{row}" for k, row in enumerate(ROWS)),
    "numeric ids": CLEAN.T.assign(LocusLinkID=range(70, 75)).to_csv(index_label="probe"),
    "GCT 1.2": "#1.2\n5\t4\nName\tDescription\ta\tb\tc\td\n" + "".join(row.replace("\t", "\tna\t", 1) for row in ROWS),
    "GCT 1.3": "#1.3\n5\t4\t1\t1\nid\trank\ta\tb\tc\td\ndose\tna\t1\t2\t3\t4\n"
    + "".join(row.replace("\t", "\t7\t", 1) for row in ROWS),
    "HTSeq totals": TSV + "__no_feature\t1\t2\t3\t4\n",
    "series matrix": '!Series_title\t"t"\n!series_matrix_table_begin\n' + TSV + "!series_matrix_table_end\n",
    "SOFT data set": "^DATASET = GDS1\n#a = x\n!dataset_table_begin\nID_REF\tIDENTIFIER\ta\tb\tc\td\n"
    + "".join(row.replace("\t", "\tname\t", 1) for row in ROWS)
    + "!dataset_table_end\n",
    "SOFT family": "".join(
        f"^SAMPLE = {name}\n!sample_table_begin\n"
        + values.rename("VALUE").to_csv(sep="\t", index_label="ID_REF")
        + "!sample_table_end\n"
        for name, values in CLEAN.iterrows()
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(write, form):
    pd.testing.assert_frame_equal(gb.read_expression(write(FORMS[form])), CLEAN)


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)])
def test_compression(write, suffix, pack):
    pd.testing.assert_frame_equal(gb.read_expression(write(pack(TSV.encode()), f"x[1].tsv.{suffix}")), CLEAN)
    with pytest.raises(gb.InputError, match="cannot be read"):
        gb.read_expression(write(pack(TSV.encode())[:-20], f"cut.tsv.{suffix}"))


@pytest.mark.filterwarnings("ignore")
def test_binary_formats(tmp_path):
    import anndata

    CLEAN.T.to_excel(tmp_path / "x.xlsx", startrow=2, startcol=1)
    CLEAN.T.to_parquet(tmp_path / "x.parquet")
    CLEAN.T.to_csv(tmp_path / "x.zip")
    anndata.AnnData(CLEAN).write_h5ad(tmp_path / "dense.h5ad")
    anndata.AnnData(sparse.csr_matrix(CLEAN), pd.DataFrame(index=CLEAN.index), pd.DataFrame(index=GENES)).write_h5ad(
        tmp_path / "sparse.h5ad"
    )
    for file in tmp_path.iterdir():
        pd.testing.assert_frame_equal(
            gb.infer(gb.read_expression(file), "relevance").edges, gb.infer(CLEAN, "relevance").edges
        )


@pytest.mark.filterwarnings("ignore")
def test_a_large_sparse_h5ad_stays_sparse(tmp_path, monkeypatch):
    import anndata

    monkeypatch.setattr("grnbridge.io.expression.reading.DENSE_CELLS", 0)
    table = CLEAN.where(CLEAN.median() < CLEAN, 0)
    anndata.AnnData(sparse.csr_matrix(table), table[[]], table.T[[]]).write_h5ad(tmp_path / "x.h5ad")
    pd.testing.assert_frame_equal(gb.read_expression(tmp_path / "x.h5ad").sparse.to_dense(), table)


@pytest.mark.parametrize("first", [{}, {"Time": [0, 50, 0, 50]}, {"": [1, 2, 3, 4]}])
def test_dream_files_have_genes_in_columns(write, first):
    named = CLEAN.add_prefix("g").reset_index(drop=True)
    read = gb.read_expression(write(pd.concat([pd.DataFrame(first), named], axis=1).to_csv(sep="\t", index=False)))
    pd.testing.assert_frame_equal(read.reset_index(drop=True), named)


def test_orientation_needs_evidence(write):
    file = write(CLEAN.to_csv())
    with pytest.raises(gb.InputError, match="genes_in"):
        gb.read_expression(file)
    for evidence in ({"genes_in": "columns"}, {"regulators": ["HLA-A"]}, {"prior": gb.make_prior([("7157", "x")])}):
        pd.testing.assert_frame_equal(gb.read_expression(file, **evidence), CLEAN)
    assert list(gb.read_expression(file, regulators=["b"]).columns) == list("abcd")


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (TSV.replace("-1.75", "oops"), r"line 3 \(HLA-A\), column 'a': 'oops'.*na_values", {"na_values": ["oops"]}),
        ("gene\ta\tb\nx\t1,234\t5\ny\t7\t8\n", "decimal", {"decimal": "."}),
        ("gene,a,b,c\nw,1,2,n.d.\nx,4,5,n.d.\ny,7,8,n.d.\nz,1,5,3\n", "'n.d.'", {"drop_columns": ["c"]}),
        ("gene;a;b\nx;1.234;5\ny;7;8\n", "decimal", {"decimal": ","}),
        ("".join(ROWS), "header", {"header": False, "genes_in": "rows"}),
        (TSV.replace("\tb\t", "\ta\t"), "sample names repeat", {"samples": "all"}),
        ("Foo\ta\tb\n11\t1\t2\n25\t3\t4\n37\t5\t6\n", "gene ids or counts", {"genes_in": "rows"}),
        (TSV.replace("\t-1.75", ""), "line 3 has 4 fields", None),
        (b"\x93NUMPY\x01\0", "a NumPy array", None),
        ("gene_id,unstranded,stranded_first,tpm_unstranded\nx,1,2,3\ny,4,5,6\n", "one sample", None),
        ("#1.2\n6\t3\n" + TSV, "promises 6 genes", None),
        ("gene,a,b\n,1,2\n,3,4\n", "names is empty", None),
        ("\n\n", "no table", None),
    ],
)
def test_an_unclear_file_is_refused_with_the_way_out(write, text, message, options):
    with pytest.raises(gb.InputError, match=message):
        gb.read_expression(write(text))
    assert options is None or gb.read_expression(write(text), **options).size >= 4


@pytest.mark.parametrize(
    ("pattern", "outcome"),
    [
        ("greenfield2013_dream4/expression.tsv", "genes_in"),
        ("greenfield2013_bsubtilis/expression.tsv.gz", (266, 4218)),
        ("greenfield2013_ecoli/Y_*", "sample names repeat .TS_2_28"),
        ("*/meta_data.tsv", "no expression table|not a number|genes_in|repeat"),
        ("dream3/InSilicoSize50-*", (51, 50)),
        ("dream4_size10/*knockouts.tsv", (10, 10)),
        ("dream4_size10/*timeseries.tsv", (105, 10)),
        ("dream4_multifactorial/insilico*", (100, 100)),
        ("geo/GSE60450*Counts*", (12, 27179)),
        ("geo/GSE19161*", (61, 658)),
        ("geo/GSE99709*", "no data rows"),
    ],
)
@pytest.mark.filterwarnings("ignore:These genes are collinear")
def test_raw_files(shared_data, pattern, outcome):
    files = list((shared_data / "raw").glob(pattern))
    assert files
    for file in files:
        if isinstance(outcome, tuple):
            assert gb.read_expression(file).shape == outcome
        else:
            with pytest.raises(gb.InputError, match=outcome):
                gb.read_expression(file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TSV + "Total\t1\t2\t3\t4\n", "totals: Total"),
        (TSV + "#x\t1\t2\t3\t4\n", "comments: #x"),
        (TSV + "\t1\t2\t3\t4\n", "without a gene name: line 7"),
        (CLEAN.T.assign(logFC=1.5, t=2.5, padj=0.1).to_csv(index_label="gene"), "logFC, t, padj"),
    ],
)
def test_what_could_be_data_is_left_out_with_a_warning(write, text, message):
    with pytest.warns(gb.DataWarning, match=message):
        pd.testing.assert_frame_equal(gb.read_expression(write(text)), CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive(write, encoding):
    assert "Müller µ" in gb.read_expression(write(TSV.replace("\ta\t", "\tMüller µ\t").encode(encoding))).index


def test_samples_may_be_named_start_and_end(write):
    assert gb.read_expression(write("gene,Start,mid,End\nx,1,2,3\ny,9,5,4\n")).shape == (3, 2)


def test_barcodes_are_cells(write):
    cells = CLEAN.iloc[:, 1:3].set_axis([f"ACGTACGTACGTACG{base}-1" for base in "ACGT"])
    pd.testing.assert_frame_equal(gb.read_expression(write(cells.to_csv())), cells)


@pytest.mark.parametrize("choice", [{"regulators": ["HLA-A"]}, {"gene_column": "symbol"}])
def test_ids_or_symbols(write, choice):
    file = write(CLEAN.T.rename_axis("symbol").reset_index().rename("E{}".format).to_csv(index_label="gene_id"))
    assert gb.read_expression(file).columns[0] == "E0"
    pd.testing.assert_frame_equal(gb.read_expression(file, **choice), CLEAN)


def test_full_soft_has_only_its_samples(write):
    table = CLEAN.T.set_axis([f"GSM{k}" for k in range(4)], axis=1).assign(GI=5, Platform_SPOTID=None)
    text = "^DATASET = GDS1\n!dataset_table_begin\n" + table.to_csv(sep="\t") + "!dataset_table_end\n"
    np.testing.assert_array_equal(gb.read_expression(write(text)), CLEAN)


@pytest.mark.parametrize("index", [pd.Index([11, 25, 31, 32]), pd.RangeIndex(5, 9)])
def test_a_parquet_index_is_no_gene(tmp_path, index):
    CLEAN.set_axis(index.rename("mouse")).to_parquet(tmp_path / "x.parquet")
    read = gb.read_expression(tmp_path / "x.parquet", "columns")
    pd.testing.assert_frame_equal(read, CLEAN.set_axis(index.astype(str)))


def test_a_zip_of_two_tables_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        archive.writestr("one.tsv", TSV)
        archive.writestr("two.tsv", TSV)
    with pytest.raises(gb.InputError, match=r"one\.tsv, two\.tsv"):
        gb.read_expression(tmp_path / "x.zip")


def test_dates_and_copies_are_named(write):
    with pytest.warns(gb.DataWarning, match="dates.*2-Sep"):
        gb.read_expression(write(TSV.replace("SEPT2", "2-Sep")))
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 3)), columns=list("uvw"))
    with pytest.warns(gb.DataWarning, match="collinear.*: v and copy.$"):
        gb.read_expression(write(table.assign(copy=3 - 2 * table.v).to_csv(index=False)))


@pytest.mark.parametrize(("regulator", "cause"), [("ENSG01", "version suffixes"), ("sept2", "letter case")])
def test_the_cause_of_a_mismatch_is_named(regulator, cause):
    with pytest.raises(gb.InputError, match=cause):
        gb.infer(CLEAN.rename(columns={"007": "ENSG01.4"}), regulators=[regulator])
