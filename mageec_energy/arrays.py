"""Names for the array types that several parts share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
