"""A method with its checked options, settled before the data are touched."""

from typing import Any, NamedTuple

from grnbridge.core.prior import Prior
from grnbridge.errors import InputError, check_count, check_range
from grnbridge.methods.method import Method, Settings
from grnbridge.methods.table import find_method

_DISTANCE_SUBSAMPLE = 0.8


class Plan(NamedTuple):
    name: str
    method: Method
    settings: dict[str, Any]
    top: int | None
    n_runs: int
    subsample: float | None
    seed: int
    portable: bool

    @classmethod
    def checked(
        cls, name: str, options: Settings, top: int | None, bootstraps: int | None, subsample: float | None, seed: int
    ) -> "Plan":
        method = find_method(name)
        settings = method.settings(options, f"The method {name}")
        n_runs, how = method.bootstraps if bootstraps is None else bootstraps, method.resampling(settings)
        check_count("bootstraps", n_runs)
        check_count("seed", seed)
        check_range("subsample", subsample or 0)
        if top is not None:
            check_count("top", top, 1)
        if subsample is not None and not n_runs:
            raise InputError("subsample needs bootstraps, the number of subsamples to draw.")
        if n_runs and how.refusal:
            raise InputError(f"{how.refusal}; leave out bootstraps.")
        if n_runs and subsample is None and not how.replace:
            subsample = _DISTANCE_SUBSAMPLE
        return cls(name, method, settings, top, n_runs, subsample, int(seed), how.portable)

    @property
    def prior(self) -> Prior | None:
        return self.settings.get("prior")
