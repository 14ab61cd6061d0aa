"""Names for the array types that pass between games, agents and the framework."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

State: TypeAlias = NDArray[np.int8]  # one position, seen by the player on roll
States: TypeAlias = NDArray[np.int8]  # one position a row
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Tensors: TypeAlias = dict[str, NDArray[Any]]
