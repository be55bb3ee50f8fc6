"""What the columns in the tables of other programs mean. Another program is one more row.

Columns are patterns for `plain` names. Of several patterns, the first that a table has is taken.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Meaning = (
    Literal["score", "signed", "probability", "pvalue", "rank"]
    | Literal["sign", "activates", "represses", "knockdown effect", "grade", "references", "directed"]
)


class Program(NamedTuple):
    name: str
    marks: tuple[str, ...]
    """The columns that, beside both ends, tell its tables from others."""
    source: tuple[str, ...]
    target: tuple[str, ...]
    value: tuple[str, Meaning] | None = None
    """The column that ranks the edges, unless the user chooses another."""
    notes: Mapping[str, Meaning] = {}
    """Columns that their names or contents alone would not explain."""
    separator: str | None = None
    """Between the genes of one cell, such as the subunits of a complex."""
    no_gene: tuple[str, ...] = ()
    """What the source column holds in rows that are not about a gene."""
    untested_rows: bool = False
    """Whether it lists pairs without a value."""
    directed: bool = True
    full_score: float = 1
    """What stands for a score of 1, where scores exceed 1."""


PROGRAMS = (
    Program(
        "VIPER",
        marks=("moa|mor|tfmode", "likelihood"),
        source=("regulator|tf", "source"),
        target=("target",),
        value=("likelihood", "score"),
    ),
    Program(
        "pySCENIC",
        marks=("importance", "regulation|rho"),
        source=("tf",),
        target=("target",),
        value=("importance", "score"),
        notes={"regulation|rho": "sign"},
    ),
    Program(
        "OmniPath",
        marks=("(is|consensus)stimulation", "(is|consensus)inhibition"),
        source=("sourcegenesymbol", "tf", "source"),
        target=("targetgenesymbol", "target"),
        notes={
            "(is|consensus)stimulation": "activates",
            "(is|consensus)inhibition": "represses",
            "isdirected": "directed",
            "dorothealevel": "grade",
        },
        separator="_",
    ),
    Program(
        "STRING",
        marks=("combinedscore|escore",),
        source=("preferrednamea", "node1|protein1"),
        target=("preferrednameb", "node2|protein2"),
        value=("(combined)?score", "score"),
        directed=False,
        full_score=1000,
    ),
    Program(
        "RegulonDB",
        marks=(),
        source=("regulatorgenename",),
        target=("regulatedgenename", "regulatedname"),
        separator="[,;]",
        no_gene=("",),
    ),
    Program(
        "sceptre",
        marks=(),
        source=("grnatarget", "grnagroup"),
        target=("responseid", "geneid"),
        value=("pvalue", "pvalue"),
        # A target that falls when its regulator is knocked down is activated by it.
        notes={"log2?foldchange": "knockdown effect"},
        no_gene=("non-targeting",),
        untested_rows=True,
    ),
    Program(
        "ChEA3",
        marks=(),
        source=("tf",),
        target=("overlappinggenes",),
        # Its Score is a mean rank, so smaller is better.
        value=("rank", "rank"),
        separator="[,;]",
    ),
)
