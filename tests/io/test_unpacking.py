import bz2
import gzip
import lzma
import struct
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.errors import InputError, NotEnoughMemory, some
from grnbridge.io.tables import unpacking
from grnbridge.runtime import memory


def packed(folder, name, content):
    file = folder / name
    if file.suffix in (".zip", ".xlsx"):
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            archive.writestr("part", content)
    else:
        compress = {".bz2": bz2.compress, ".xz": lambda data: lzma.compress(data, preset=0)}
        file.write_bytes(compress.get(file.suffix, gzip.compress)(content))
    for names in ("features.tsv", "barcodes.tsv"):
        (folder / names).write_text("a\n")
    return file


def read(file):
    return (gb.read_network if {".graphml", ".sif"} & set(file.suffixes) else gb.read_expression)(file)


@pytest.mark.parametrize("name", ["x.tsv.gz", "x.tsv.bz2", "x.tsv.xz", "x.zip", "x.sif.gz", "matrix.mtx.gz"])
def test_endless_blank_lines_are_refused(tmp_path, name):
    with pytest.raises(InputError, match="2,000,000 blank lines"):
        read(packed(tmp_path, name, b"\n" * 3_000_000))


@pytest.mark.parametrize("name", ["x.soft.gz", "x.zip", "x.xlsx", "x.rds", "x.RData", "x.graphml.gz", "matrix.mtx.gz"])
def test_unpacked_size_is_limited(tmp_path, monkeypatch, name):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 10**6)
    # To R's reader, this announces 600,000 numbers.
    start = b"X\n" + struct.pack(">5i", 2, 0, 0, 14, 600_000)
    with pytest.raises(InputError, match=r"limit of 0\.001 GB"):
        read(packed(tmp_path, name, start + b"0123456\n" * 600_000))


def test_more_lines_than_fit_in_memory_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**6)
    with pytest.raises(NotEnoughMemory, match=r"x\.gz"):
        read(packed(tmp_path, "x.gz", b"#\n" * 4_000_000))


@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_line_length_is_limited_exactly(tmp_path, monkeypatch, end):
    monkeypatch.setattr(unpacking, "MAX_LINE_BYTES", 600_000)
    fitting = (b"a" * 600_000 + end) * 2
    assert unpacking.text_bytes(packed(tmp_path, "x.gz", fitting)) == fitting
    with pytest.raises(InputError, match=r"line 3 is longer than the limit of 0\.6 MB"):
        read(packed(tmp_path, "x.gz", fitting + b"a" * 600_001 + end))


@pytest.mark.parametrize("rest", [(b"g" + b",0" * 10**6 + b"\n") * 3, b",,\r\n" * 2**20], ids=["zeros", "Excel"])
def test_real_extremes_are_within_the_limits(tmp_path, rest):
    assert unpacking.text_bytes(packed(tmp_path, "x.gz", b"a,b,c\n" + rest)) == b"a,b,c\n" + rest


def test_errors_quote_only_the_start(tmp_path):
    long = "x" * 50_000
    assert some([long, "b"]) == "x" * 100 + "..., b"
    table = pd.DataFrame({long: [*range(30), long], "b": 1.5}, index=[f"{long}{k}" for k in range(31)])
    table.rename_axis("gene").to_csv(file := tmp_path / "x.csv")
    with pytest.raises(InputError, match=r"xxx\.\.\.' is not a number") as caught:
        read(file)
    assert len(str(caught.value)) < 1000
