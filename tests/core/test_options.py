from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import numpy as np
import pytest

from grnbridge.core.options import About, options_of, settle
from grnbridge.errors import InputError


def fit(
    data,
    *,
    count: Annotated[int | Literal["auto"], About("How many.", low=1)] = "auto",
    cut: Annotated[float | Sequence[float] | None, About("Where to cut.", 0, 1)] = None,
    test: Annotated[Literal["a", "b"] | Callable[[str], float], About("Which test.")] = "a",
    exact: Annotated[bool, About("Whether to round.")] = False,
): ...


def test_values_become_their_declared_types():
    given = {"count": np.int8(3), "cut": iter(np.array([0, 0.5])), "test": len, "exact": np.True_}
    settled = settle(options_of(fit), given, "fit")
    assert settled == {"count": 3, "cut": (0.0, 0.5), "test": len, "exact": True}
    assert (type(settled["count"]), type(settled["cut"][0]), type(settled["exact"])) == (int, float, bool)
    assert settle(options_of(fit), {}, "fit") == {"count": "auto", "cut": None, "test": "a", "exact": False}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"count": True}, 'count must be a whole number of at least 1, or "auto"; got True'),
        ({"count": 2.5}, "count must be a whole number"),
        ({"cut": [0.5, 2]}, "cut must be a number from 0 to 1, or a list of these, or None"),
        ({"cut": float("nan")}, "cut must be"),
        ({"cut": []}, "cut must be"),
        ({"test": "c"}, 'test must be one of "a", "b", or a function'),
        ({"exact": "no"}, "exact must be True or False"),
        ({"colour": 1}, "fit has no option colour. Its options: count, cut, test, exact"),
    ],
)
def test_errors_come_from_the_declaration(given, message):
    with pytest.raises(InputError, match=message):
        settle(options_of(fit), given, "fit")
