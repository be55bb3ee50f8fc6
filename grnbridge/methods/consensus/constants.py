"""Every constant that shapes the default's ranking. `validation.accuracy constants` takes each away in turn."""

from typing import NamedTuple


class Constants(NamedTuple):
    softening: float = 8.0
    """Values are drawn in towards this many standard deviations, so that one sample cannot make an edge."""
    partial_ridge: float = 4.0
    """Patterns that are weaker than this many genes are not conditioned on, in partial correlations and in lags."""
    regression_ridge: float = 0.2
    """Regulators that correlate this closely share a target's coefficient."""
    regression_weight: float = 0.3
    """The regression's weight where the regulators predict half of a gene's variance."""
    distance_onset: float = 0.2
    """The distance regression starts where the data are this unstructured, and has taken over at twice that."""
    hub_power: float = 3.0
    """Where few genes are related, a regulator's overall strength is evidence, and gives direction."""
    neighbour_weight: float = 0.25
    """Genes that move together tend to share regulators."""
    level_weight: float = 1.0
    """Abundant regulators have more targets, and regulated genes vary more than others of their level."""
    expression_weight: float = 0.5
    """The power of an edge's strength in its odds, beside a design or a prior."""
    lag_weight: float = 0.5
    """A lag can also come from a common cause, and so counts half as much as an experiment."""
    hub_weight: float = 0.4
    """A source with large effects has many targets."""
    spread_floor: float = 0.25
    """This share of the typical variance is added to each gene's, or the quietest genes would lead."""
    shared_response: float = 8.0
    """A response that many perturbations share is cut to this many times a typical one."""
    detour_weight: float = 30.0
    """An edge that a two-step path explains loses this factor of its odds."""
    kernel_power: int = 6
    """Only closely correlated genes teach each other their regulators."""
    degree_floor: float = 0.2
    """However unlike the known targets a gene is, it keeps this share of the regulator's base rate."""


CONSTANTS = Constants()
