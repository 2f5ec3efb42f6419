"""The capture fill, compiled. Importing this loads numba, which the web process must never do."""

import numpy as np
from numpy.typing import NDArray

from challenges.runtime.compiled import compiled


@compiled
def enclosed(fence: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the fence and every cell that it cuts off from the corner (0, 0), with no diagonal steps."""
    height, width = fence.shape
    inside = np.ones((height, width), np.bool_)
    stack = np.empty(height * width, np.int32)
    inside[0, 0], stack[0], count = False, 0, 1
    while count:
        count -= 1
        y, x = divmod(stack[count], width)
        for row, column in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= row < height and 0 <= column < width and inside[row, column] and not fence[row, column]:
                inside[row, column] = False
                stack[count] = row * width + column
                count += 1
    return inside
