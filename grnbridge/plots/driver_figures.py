"""Figures of drivers for a paper. Each returns its matplotlib axes."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grnbridge.analysis.findings import Drivers
from grnbridge.errors import InputError, check_count
from grnbridge.plots.figures import COLOURS, literal, new_axes
from grnbridge.runtime.atomic import check_output, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SAMPLE_NAMES = 48


def _title(found: Drivers, group: object) -> str:
    if found.groups is None:
        return ""
    against = "the rest" if found.reference is None else found.reference
    return literal(f"{found.of_group(group)['group'].iloc[0]} against {against}")


def ranked(found: Drivers, group: object, top: int, ax: "Axes | None") -> "Axes":
    check_count("top", top, 1)
    rows = found.leaders(group, top)[::-1]
    ax, doubtful = ax or new_axes((5, 1.3 + 0.22 * len(rows))), (rows["q_value"] > 0.05).to_numpy()
    colours = [COLOURS[1 if direction == "raised" else -1] for direction in rows["direction"]]
    for bar, is_doubtful in zip(
        ax.barh(range(len(rows)), rows["score"], color=colours, edgecolor=colours), doubtful, strict=True
    ):
        bar.set_fill(not is_doubtful)
    ax.set_yticks(range(len(rows)), [literal(found.label(name)) for name in rows["regulator"]])
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set(xlabel="Score (hollow: q > 0.05)" if doubtful.any() else "Score", title=_title(found, group))
    ax.margins(y=0.02)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def volcano(found: Drivers, regulator: str, group: object, top: int, ax: "Axes | None") -> "Axes":
    check_count("top", top)
    targets, chosen = found.targets(regulator, group), found.of_group(group)["group"].iloc[0]
    genes = found.genes[found.genes["group"] == chosen]
    across = "log2_fold_change" if genes["log2_fold_change"].count() else "statistic"
    has_p = genes["p_value"].count() > 0
    others, heights = (
        -np.log10(table["p_value"].clip(1e-300)) if has_p else table["statistic"].abs() for table in (genes, targets)
    )
    ax = ax or new_axes((5.5, 4.5))
    # As pixels, or a genome's points would make the file slow to open.
    ax.scatter(genes[across], others, s=4, color="#d9dde2", linewidths=0, rasterized=True, label="Other genes")
    for sign, label in ((1, "Activated targets"), (-1, "Repressed targets")):
        if (own := np.sign(targets["weight"]) == sign).any():
            ax.scatter(targets[across][own], heights[own], s=16, color=COLOURS[sign], linewidths=0, label=label)
    placed, size = list[np.ndarray](), np.array([np.ptp(ax.get_xlim()) / 7, np.ptp(ax.get_ylim()) / 28])
    for name, *point in zip(targets["target"][:top], targets[across], heights, strict=False):
        if not any((np.abs(point - other) < size).all() for other in placed):
            ax.annotate(
                literal(found.label(name)), (point[0], point[1]), (3, 2), textcoords="offset points", fontsize=8
            )
            placed.append(np.array(point))
    title = ": ".join(filter(None, [literal(found.label(regulator)), _title(found, group)]))
    ax.set(xlabel="log2 fold change" if across != "statistic" else "Statistic", title=title)
    ax.set_ylabel("-log10 p" if has_p else "Size of the statistic")
    ax.legend(frameon=False, fontsize=8)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def heat_map(found: Drivers, group: object, top: int, ax: "Axes | None") -> "Axes":
    check_count("top", top, 1)
    if found.activities is None or found.groups is None:
        raise InputError("A result table has no samples to draw.")
    names, codes = found.leaders(group, top)["regulator"], found.groups.factorize()
    order = np.argsort(codes[0], kind="stable")
    values = found.activities[names].to_numpy()[order].T
    values = values / (values.std(axis=1, keepdims=True) + 1e-300)
    ax = ax or new_axes((min(3 + 0.25 * len(order), 12), 2.2 + 0.22 * len(names)))
    image = ax.imshow(values, "RdBu_r", vmin=-2, vmax=2, aspect="auto", interpolation="nearest")
    ends = np.bincount(codes[0]).cumsum()
    for end in ends[:-1]:
        ax.axvline(end - 0.5, color="black", linewidth=0.8)
    samples = found.activities.index[order] if len(order) <= _MOST_SAMPLE_NAMES else []
    ax.set_xticks(range(len(samples)), list(map(literal, samples)), rotation=90, fontsize=8)
    ax.set_yticks(range(len(names)), [literal(found.label(name)) for name in names])
    above = ax.secondary_xaxis("top")
    above.set_xticks(ends - np.diff(ends, prepend=0) / 2 - 0.5, list(map(literal, codes[1])))
    above.tick_params(length=0)
    ax.figure.colorbar(image, ax=ax, label="Activity, standardised", shrink=0.7)
    return ax


def write_figures(found: Drivers, path: Path, inputs: list[Path | None]) -> list[str]:
    """The ranking goes to `path`, with a panel for each group; the volcanoes and heat maps go beside it."""
    from matplotlib.figure import Figure

    groups = found.regulators["group"].unique()

    def strongest(group: object) -> str:
        rows = found.of_group(group)
        return rows["regulator"][rows["score"].abs().idxmax()]

    drawings: dict[str, tuple[float, Callable[..., Axes]]] = {
        "": (5, found.plot),
        "_targets": (6, lambda group, ax: found.plot(strongest(group), group, ax=ax)),
    }
    if found.activities is not None:
        drawings["_samples"] = (9, found.plot_samples)
    files = {label: path.with_stem(path.stem + label) for label in drawings}
    for label, (width, draw) in drawings.items():
        check_output(files[label], inputs)
        figure = Figure((width, 6 * len(groups)), layout="constrained")
        for group, ax in zip(groups, figure.subplots(len(groups), squeeze=False)[:, 0], strict=True):
            draw(group=group, ax=ax)
        with replacing(files[label]) as draft:
            figure.savefig(draft, format=path.suffix[1:].lower(), dpi=300)
    return list(map(str, files.values()))
