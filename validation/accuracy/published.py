"""Average precisions that are not measured here: the peers' single runs, which come with the data, and version 0.2.0's.

The peers are arboreto 0.1.6's two models, PORTIA 0.0.21, RegDiffusion 0.2.3, the Inferelator 0.6.4 and dynGENIE3.
"""

import pandas as pd

BULK_PEERS = pd.DataFrame(
    {
        "dream4_multifactorial_1": (0.1608, 0.1385, 0.1386),
        "dream4_multifactorial_2": (0.1520, 0.1325, 0.1477),
        "dream4_multifactorial_3": (0.2384, 0.1929, 0.2318),
        "ecoli": (0.0860, 0.0605, 0.0862),
        "bsubtilis": (0.1421, 0.1064, 0.1270),
        "yeast": (0.0201, 0.0190, 0.0203),
    },
    ["GENIE3", "GRNBoost2", "PORTIA"],
)
# They got counts as logs of depth-normalised values.
CELL_PEERS = pd.DataFrame(
    {
        "hesc_string": (0.0202, 0.0192, 0.0463),
        "hesc_chip": (0.0352, 0.0403, 0.0496),
        "hesc_footprints": (0.0983, 0.0767, 0.0957),
        "mhsc_string": (0.0635, 0.0569, 0.1002),
        "mhsc_chip": (0.0488, 0.0566, 0.0713),
        "pbmc_stimulated": (0.0070, 0.0068, 0.0078),
        "mdc_single_cell": (0.0469, 0.0484, 0.0594),
    },
    ["GRNBoost2", "PORTIA", "RegDiffusion"],
)
_OTHER_PEERS = pd.DataFrame(
    {
        "tcga_meso": (0.0423, 0.0459, None),
        "bladder_cit": (0.1027, 0.1004, None),
        "lyme_pbmc": (0.0655, 0.0687, None),
        "mesc_chip": (None, None, 0.0427),
        "mesc_string": (None, None, 0.0409),
        "mesc_footprints": (None, None, 0.1397),
        "hesc_chen": (0.0861, 0.0736, None),
        "sergio": (0.0658, 0.0771, 0.0399),
    },
    CELL_PEERS.index,
    dtype=float,
)
EXPRESSION_PEERS = pd.concat([BULK_PEERS, CELL_PEERS, _OTHER_PEERS], axis=1)
# PORTIA was told the knockouts. The z-score is each target's, over the knockouts.
KNOCKOUT_PEERS = pd.DataFrame(
    {
        "dream4_1": (0.6135, 0.4942),
        "dream4_2": (0.5046, 0.3908),
        "dream4_3": (0.4393, 0.3850),
        "dream3_ecoli1": (0.7276, 0.6935),
        "dream3_yeast1": (0.5148, 0.5766),
    },
    ["PORTIA", "z-score"],
)
DYNGENIE3 = {"dream4_1": 0.1591, "dream4_2": 0.0804, "dream4_3": 0.1421, "yeast_rapamycin": 0.2867}
# BBSR on activities, by the prior protocol.
INFERELATOR = {"bsubtilis": 0.2828, "ecoli": 0.2038, "yeast": 0.0432}

EARLIER = "0.2.0"
EARLIER_ALONE = {
    "dream4_multifactorial_1": 0.2113,
    "dream4_multifactorial_2": 0.3396,
    "dream4_multifactorial_3": 0.2698,
    "ecoli": 0.1200,
    "bsubtilis": 0.2145,
    "yeast": 0.0261,
    "tcga_meso": 0.0445,
    "bladder_cit": 0.0971,
    "lyme_pbmc": 0.0695,
    "hesc_string": 0.0531,
    "hesc_chip": 0.0529,
    "hesc_footprints": 0.0906,
    "mhsc_string": 0.1294,
    "mhsc_chip": 0.0952,
    "pbmc_stimulated": 0.0077,
    "mdc_single_cell": 0.0579,
    "mesc_chip": 0.0334,
    "mesc_string": 0.0262,
    "mesc_footprints": 0.1384,
    "hesc_chen": 0.0869,
    "sergio": 0.1717,
}
EARLIER_WITH_PRIOR = {
    "ecoli": 0.6749,
    "bsubtilis": 0.5935,
    "yeast": 0.1586,
    "tcga_meso": 0.0880,
    "bladder_cit": 0.2149,
    "lyme_pbmc": 0.0735,
    "mhsc_string": 0.2069,
    "mesc_chip": 0.1610,
    "mesc_string": 0.0444,
    "mesc_footprints": 0.0979,
    "hesc_chen": 0.0851,
}
EARLIER_WITH_DESIGN = {
    "dream4_1": 0.7549,
    "dream4_2": 0.5945,
    "dream4_3": 0.5266,
    "dream3_ecoli1": 0.8128,
    "dream3_yeast1": 0.6450,
    "yeast_deletions": 0.1398,
    "sachs": 0.4367,
}
EARLIER_FROM_SERIES = {"dream4_1": 0.2411, "dream4_2": 0.1448, "dream4_3": 0.1854, "yeast_rapamycin": 0.3383}
