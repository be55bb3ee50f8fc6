"""From the labels of a screen, which name genes, guides, controls or several at once, to the perturbed genes."""

import re
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grnbridge.core.design import JOINT
from grnbridge.core.names import log
from grnbridge.errors import DataWarning, InputError, some

if TYPE_CHECKING:
    from grnbridge.genes.matching import GeneNames

# After a short word, a control's number needs a mark before it: WT1 is a gene.
_CONTROL = re.compile(
    r"(?i:(sg|sh|si)?[ _-]?(((neg(ative)?|non?[ _-]?target(ing)?)[ _-]?)?(control|ctrl)s?(guideforhuman|guideformouse)?"
    r"|non?[ _-]?target(ing|ed)?|scrambled?|intergenic|safe[ _-]?(harbou?r|targeting)"
    r"|no[ _-]?site|(one[ _-])?non[ _-]?gene[ _-]?site)\d*"
    r"|(sg|sh|si)?[ _-]?ntc?|(sg|sh|si)[ _-]?(ntc?|nc|neg|scr)\d*|ntc\d+|neg(ative)?|ctl|wt|wild[ _-]?type"
    r"|none|na|nan|n/a|null|mock|untreated|unperturbed|empty([ _-]?vector)?|vehicle|dmso|parental|-|0|)"
    r"([ _.-]+[A-Za-z]*\d+|s?g\d+)?"
)
# Catalogues list these loci as genes, but screens cut them as controls.
_SAFE_HARBOURS = ("aavs1", "rosa26")
_PREFIX = re.compile(r"^(sg(RNA)?[ _-]?|(sh|si|g)(RNA)?([ _-]|(?=[A-Z]))|(?i:KO|KD|OE)[ _-])")
_TAG = r"(?:g|(?i:sg|s?gRNA|guide|sh|si|rep))?[ _-]?\d+|(?i:KO|KD|OE|sg|s?gRNA)"
_SUFFIX = re.compile(rf"([ _.#-]({_TAG})|s?g\d+| ?\([^()]*\))$")
_JOINED = re.compile(r"[+;,|&\t]")


def _stems(label: str) -> list[str]:
    """The label, and then what is left of it without more and more of a guide's affixes."""
    stems = [label]
    while (shorter := _SUFFIX.sub("", stems[-1])) not in ("", stems[-1]):
        stems.append(shorter)
    return [form for stem in stems for form in (stem, _PREFIX.sub("", stem) or stem)]


def _parts(label: str) -> list[str]:
    return [part.strip() for part in _JOINED.split(label)]


def _units(part: str, genes: pd.Index) -> list[str]:
    """Split at underscores, apart from those before a guide's number."""
    first, *words = part.split("_")
    units = [first]
    for word in words:
        is_id = word.isdigit() and units[-1].isdigit() and len(word) > 2
        if re.fullmatch(_TAG, word) and not is_id and (word.isdigit() or word not in genes):
            units[-1] += f"_{word}"
        else:
            units.append(word)
    return units


class _Vocabulary:
    """What the labels' words mean. A meaning is a set of genes, which is empty for a control, or None if unknown."""

    def __init__(
        self, labels: list[str], genes: pd.Index, regulators: set[str], controls: set[str], names: "GeneNames | None"
    ) -> None:
        self.genes, self.controls = genes, controls
        parts = {part for label in labels for part in _parts(label)}
        pieces = {*labels, *parts, *(unit for part in parts for unit in _units(part, genes))}
        self.words = pd.Index(sorted({stem for piece in pieces for stem in _stems(piece)}), dtype=object)
        self.known: dict[str, str] = {}
        if names is not None:
            found = zip(self.words, names.find(self.words), names.is_gene(self.words), strict=True)
            self.known = {
                word: own
                for word, own, is_gene in found
                if own in genes or (is_gene and word.casefold() not in _SAFE_HARBOURS)
            }
        self.known |= {word: word for word in self.words if word in genes or word in regulators}

    def _is_stated(self, word: str) -> bool:
        return word.casefold() in self.controls

    def _single(self, label: str) -> set[str] | None:
        for stem in _stems(label):
            # A file of gene names may list a control's word, so only a measured gene overrules it.
            if self._is_stated(stem) or (stem not in self.genes and _CONTROL.fullmatch(stem)):
                return set()
            if stem in self.known:
                return {self.known[stem]}
        # A number may follow without a mark, as in SAFE12, since a gene of that name was taken above.
        return set() if self._is_stated(label.rstrip("0123456789")) else None

    def _part(self, part: str) -> set[str] | None:
        if part not in self.known and not self._is_stated(part):
            meanings = [self._single(unit) for unit in _units(part, self.genes)]
            if None not in meanings:
                return set().union(*filter(None, meanings))
        return self._single(part)

    def read(self, label: str) -> tuple[set[str], set[str]]:
        """The label's genes, and its parts that mean nothing known."""
        parts = [label] if label in self.known or self._is_stated(label) else _parts(label)
        meanings = {part: self._part(part) for part in parts}
        unknown = {part for part, meaning in meanings.items() if meaning is None}
        return set().union(*filter(None, meanings.values())), unknown


def _check_unknown(column: str, unknown: list[str], genes: pd.Index, any_known: bool, organism: object) -> None:
    folded = set(genes.str.casefold())
    ways_out = (
        "Name those that are controls in controls (--control), and write the others as the genes are written; "
        "if they are genes that were not measured, list them in regulators (--regulators)."
    )
    if any(stem.casefold() in folded for label in unknown for stem in _stems(label)):
        ways_out = f"Some differ in letter case: write both in the same case. {ways_out}"
    if not any_known:
        raise InputError(
            f"No perturbed gene in the column {column!r} ({some(unknown)}) is among the genes ({some(genes, 3)}). "
            f"Use the same identifiers in both. {ways_out}"
        )
    found = f"The column {column!r} has labels that are no known gene, guide or control: {some(unknown)}."
    if organism:
        raise InputError(f"{found} {ways_out}")
    # Without a catalogue of the organism's genes, one that was not measured looks like any other word.
    warnings.warn(f"{found} They are taken as genes that were not measured. {ways_out}", DataWarning, 2)


def perturbed_genes(
    column: str,
    labels: np.ndarray,
    genes: pd.Index,
    regulators: Iterable[str],
    controls: Iterable[str],
    names: "GeneNames | None",
) -> np.ndarray:
    """For each label, its genes joined by `JOINT`."""
    codes, distinct = pd.factorize(labels)
    stated = {control.strip().casefold(): control for control in controls}
    vocabulary = _Vocabulary(distinct.tolist(), genes.unique(), set(regulators), set(stated), names)
    readings = [vocabulary.read(label) for label in distinct]
    seen = {form.casefold() for word in vocabulary.words for form in (word, word.rstrip("0123456789"))}
    if unused := [control for folded, control in stated.items() if folded not in seen]:
        message = f"No label in the column {column!r} is the control {some(unused)}; it has {some(distinct)}."
        warnings.warn(message, DataWarning, 2)
    if unknown := sorted(set().union(*(rest for _, rest in readings))):
        any_known = any(found for found, _ in readings)
        _check_unknown(column, unknown, genes, any_known, None if names is None else names.organism)
    hits = [sorted(found | rest) for found, rest in readings]
    read_as = zip(distinct, hits, strict=True)
    if mapped := [f"{label} as {'+'.join(hit)}" for label, hit in read_as if hit and set(hit) != set(_parts(label))]:
        log.info(f"Perturbed genes are read from their labels: {some(mapped, 3)}")
    if as_controls := [label for label, hit in zip(distinct, hits, strict=True) if label and not hit]:
        log.info(f"Taken as controls: {some(as_controls)}")
    return np.array(list(map(JOINT.join, hits)), object)[codes]
