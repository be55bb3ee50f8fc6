"""The text of a file, compressed or not."""

from grnbridge.errors import InputError
from grnbridge.io.tables.unpacking import text_bytes
from grnbridge.runtime.atomic import FilePath

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BINARY = {
    (b"\x89HDF",): "an HDF5 file",
    (b"PK\x03\x04",): "a zip archive or a workbook",
    (b"\xd0\xcf\x11\xe0",): "an old Microsoft Office file",
    (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"BZh9"): "a compressed file without its suffix",
    (b"RDX2\n", b"RDX3\n", b"X\n\0"): "an R data file",
    (b"PAR1\x15",): "a Parquet file",
    (b"ARROW1",): "an Arrow or Feather file",
    (b"\x93NUMPY",): "a NumPy array",
    (b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a Python pickle",
    (b"MATLAB 5", b"MATLAB 7"): "a MATLAB file",
    (b"SQLite format",): "an SQLite database",
    (b"%PDF",): "a PDF document",
    (b"\x89PNG", b"\xff\xd8\xff"): "an image",
    (b"BAM\x01",): "a BAM file of reads",
}


def read_text(path: FilePath) -> str:
    """With every line ending as a line feed."""
    from charset_normalizer import from_bytes

    content = text_bytes(path)
    kinds = [kind for marks, kind in _BINARY.items() if content.startswith(marks)]
    kinds += ["a tar archive"] * content.startswith(b"ustar\0", 257)
    if kinds:
        raise InputError(f"{path}: this is {kinds[0]}, not a table. Give it its usual suffix, or export it as text.")
    # A table is no prose, so the order of the encodings decides and not their plausibility.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if best is None or "\0" in (text := str(best)):
        raise InputError(f"{path}: this is binary, or text in an unknown encoding. Save it as UTF-8, or as .xlsx.")
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
