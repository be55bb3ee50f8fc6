"""The table of measures, which the API, the command line, the help and the cross-check all read."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from grnbridge.core.dataset import Dataset
from grnbridge.core.options import Option, indented, rows_of, settle
from grnbridge.errors import InputError, check_choice, some
from grnbridge.measures import correlation, distance, hhg, information, kendall, mic, partial, partial_distance
from grnbridge.measures.measure import Measure, PairMeasure
from grnbridge.measures.tiles import Tiles

MeasureName = (
    Annotated[Literal["pearson"], correlation.PEARSON]
    | Annotated[Literal["spearman"], correlation.SPEARMAN]
    | Annotated[Literal["kendall"], kendall.KENDALL]
    | Annotated[Literal["mi"], information.MI]
    | Annotated[Literal["hhg"], hhg.HHG]
    | Annotated[Literal["mic"], mic.MIC]
    | Annotated[Literal["dcor"], distance.DCOR]
    | Annotated[Literal["bcdcor"], distance.BCDCOR]
    | Annotated[Literal["pcor"], partial.PCOR]
    | Annotated[Literal["pdcor"], partial_distance.PDCOR]
    | Annotated[Literal["pdcor_inverse"], partial_distance.PDCOR_INVERSE]
    | Annotated[Literal["pdcor_joint"], partial_distance.PDCOR_JOINT]
    | Annotated[Literal["mpdc"], partial_distance.MPDC]
)
PairMeasureName = (
    MeasureName | Annotated[Literal["dcov"], distance.DCOV] | Annotated[Literal["pdcov"], partial_distance.PDCOV]
)
MEASURES: dict[str, Measure] = rows_of(MeasureName)
PAIR_MEASURES: dict[str, PairMeasure] = rows_of(PairMeasureName)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def find_measure(name: str) -> Measure:
    check_choice("measure", name, MEASURES)
    return MEASURES[name]


def measure_tiles(data: Dataset, name: str, **options: Any) -> Tiles:
    measure = find_measure(name)
    settled = settle(measure.options, options, f"The measure {name}")
    if data.device != "cpu" and not measure.on_gpu:
        served = some([name for name, other in MEASURES.items() if other.on_gpu], 20)
        raise InputError(f"The measure {name} runs only on the CPU. Leave out device, or use one of {served}.")
    return measure.tiles(data, **settled)


def _entry(name: str, text: str, options: dict[str, Option]) -> str:
    described = (textwrap.indent(option.numpydoc(), "    ") for option in options.values())
    return "\n".join([name, indented(text), *described])


def measures_help() -> str:
    """A numpydoc definition list of the measures, each with its options."""
    return "\n".join(_entry(name, measure.help, measure.options) for name, measure in MEASURES.items())


def pair_measures_help() -> str:
    """The same for one pair of variables."""
    entries = []
    for name, measure in PAIR_MEASURES.items():
        takes = ["several columns"] * measure.multivariate + ["`given`"] * measure.conditional
        text = f"{measure.help} Takes {' and '.join(takes)}." if takes else measure.help
        entries.append(_entry(name, text, measure.pair_options))
    return "\n".join(entries)


def listing(measures: str) -> Callable[[_Function], _Function]:
    """Put the text in place of `{measures}` in a function's docstring."""

    def decorate(function: _Function) -> _Function:
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{measures}", measures)
        return function

    return decorate
