"""What a method declares about itself, and the options that several methods share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, NamedTuple

from grnbridge.core.edges import Edges
from grnbridge.core.options import About, Option, options_of, settle
from grnbridge.core.prior import Beliefs
from grnbridge.io.networks.priors import make_prior
from grnbridge.measures.table import MeasureName, find_measure

Settings = Mapping[str, Any]
MeasureOption = Annotated[MeasureName, About("How each pair of genes is scored.")]
PriorOption = Annotated[
    Beliefs | None, About("What is known of the edges.", takes="a Prior, or what make_prior takes", convert=make_prior)
]
PriorWeight = Annotated[
    float | Literal["auto"], About('From 0 (the data alone) to 1 (the prior alone); "auto" lets the data decide.', 0, 1)
]
Fdr = Annotated[float | None, About("Keep the edges within this false discovery rate.", 0, 1)]


class Resampling(NamedTuple):
    replace: bool = True
    """False if repeated samples would bias the method."""
    portable: bool = True
    """False if a run calls the user's own code, which cannot be hashed or shared among threads."""
    refusal: str | None = None
    """Why these settings allow only one pass."""


def as_its_measure(settings: Settings) -> Resampling:
    return Resampling(replace="measure" not in settings or not find_measure(settings["measure"]).hurt_by_repeats)


@dataclass(frozen=True, eq=False)
class Method:
    fit: Callable[..., Edges]
    """(data, top, **options) -> edges. `top` lets a method stream; it may return more."""
    help: str
    preset: Settings = field(default_factory=dict)
    """Other defaults than those of `fit`. A preset measure cannot be changed."""
    displaced: Callable[[Settings], Settings] = lambda given: {}
    """What takes the place of presets that the given options rule out."""
    resampling: Callable[[Settings], Resampling] = as_its_measure
    bootstraps: int = 0
    selects: bool = False
    """It decides which edges exist, so bagging ranks by frequency and not by mean score."""
    ordered_pairs: bool = False
    """It scores a -> b and b -> a apart."""
    full_prior_weight: float | None = 0.5
    """The automatic weight of a prior that the data clearly bear out; None if the method judges a prior itself."""
    unmeasured_sources: bool = False
    """Its edges can start at a gene that has no usable values."""
    uses_design: bool = False
    """It learns from times and perturbations."""

    def options(self, measure: object = None) -> dict[str, Option]:
        """Those of `fit`, and of its measure if it has one."""
        options = dict(options_of(self.fit))
        if "measure" in options:
            chosen = self.preset.get("measure") or options["measure"].normalised(measure or options["measure"].default)
            options |= find_measure(chosen).options
        if "measure" in self.preset:
            del options["measure"]
        return {name: replace(each, default=self.preset.get(name, each.default)) for name, each in options.items()}

    def settings(self, given: Settings, owner: str) -> dict[str, Any]:
        return {**self.preset, **settle(self.options(given.get("measure")), {**self.displaced(given), **given}, owner)}
