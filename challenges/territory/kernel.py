"""The capture fill, compiled. Importing this loads numba, which the web process must never do."""

import numpy as np
from numpy.typing import NDArray

from challenges.runtime.compiled import compiled


@compiled
def enclosed(fence: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The fence, and every cell from which no path of side steps leads past it to the corner (0, 0)."""
    height, width = fence.shape
    inside = np.ones((height, width), np.bool_)
    waiting = np.empty(height * width, np.int32)
    inside[0, 0], waiting[0], count = False, 0, 1
    while count:
        count -= 1
        y, x = divmod(waiting[count], width)
        for row, column in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= row < height and 0 <= column < width and inside[row, column] and not fence[row, column]:
                inside[row, column] = False
                waiting[count] = row * width + column
                count += 1
    return inside
