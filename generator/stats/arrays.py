"""The type of an array of numbers, apart so that code which needs no scipy does not load it."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
