"""Name the file of each group's network."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from pathlib import Path

from grnbridge.errors import InputError
from grnbridge.io.networks.network_files import record_file
from grnbridge.io.tables.writers import COMPRESSION
from grnbridge.runtime.atomic import check_output

_LONGEST_LABEL = 50


def group_files(output: Path, groups: Iterable[Hashable], inputs: list[Path | None]) -> dict[Hashable, Path]:
    """From network.tsv.gz, network_B_cell.tsv.gz and so on. None may be an input, or that of another group."""
    suffix = "".join(output.suffixes[-2 if output.suffix.lower() in COMPRESSION else -1 :])
    files, owners = {}, dict[str, Hashable]()
    for group in groups:
        label = re.sub(r"[^\w+-]+", "_", unicodedata.normalize("NFC", str(group)))[:_LONGEST_LABEL]
        files[group] = file = output.with_name(f"{output.name.removesuffix(suffix)}_{label}{suffix}")
        check_output(record_file(file), inputs)
        # Many file systems ignore letter case.
        if (other := owners.setdefault(str(check_output(file, inputs)).casefold(), group)) != group:
            raise InputError(f"The groups {other!r} and {group!r} would both be written to {file}; rename one.")
    return files
