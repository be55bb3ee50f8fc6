"""Distance correlation given all other genes."""

from grnbridge.io.dataset import Dataset
from grnbridge.measures.distance import distance_tiles
from grnbridge.measures.partial import Shrinkage, check_shrinkage, partial_tiles
from grnbridge.measures.tiles import Tiles, to_matrix


def mpdc(data: Dataset, *, shrinkage: Shrinkage = 0.0) -> Tiles:
    check_shrinkage(shrinkage)
    return partial_tiles(to_matrix(distance_tiles(data, unbiased=False)), float(shrinkage))
