"""Names for the array types that pass between games, agents and the framework."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

State: TypeAlias = NDArray[np.int8]  # one position, seen by the player on roll
States: TypeAlias = NDArray[np.int8]  # one position a row
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Tensors: TypeAlias = dict[str, NDArray[Any]]


def as_list(numbers: ArrayLike | None) -> Any:
    """Return nested lists for JSON, which has no NaN."""
    if numbers is None:
        return None
    array = np.array(numbers, object)
    array[np.isnan(numbers)] = None
    return array.tolist()
