"""One tick of the warehouse, compiled. Importing this loads numba, which the web process must never do."""

import numpy as np
from numpy.typing import NDArray

from challenges.runtime.compiled import compiled
from challenges.warehouse.layout import SIZE

WAIT, UP, DOWN, LEFT, RIGHT, PICKUP, DROP = range(7)
CELL, TARGET, CARRYING = range(3)
OFFSETS = (0, -SIZE, SIZE, -1, 1)


@compiled
def step(
    free: NDArray[np.bool_], entries: NDArray[np.int16], state: NDArray[np.int16], actions: NDArray[np.uint8]
) -> tuple[int, int]:
    """Play a tick in place, and turn each action that had no effect into WAIT.

    `state` has a row for each of CELL, TARGET and CARRYING, and a column for each robot in id order.
    Returns how many moves other robots blocked, and how many robots delivered.
    """
    robots = len(actions)
    cells, targets, carrying = state[CELL], state[TARGET], state[CARRYING]
    goals = cells.copy()
    standing = np.full(SIZE * SIZE, -1, np.int16)
    taken = np.zeros(SIZE * SIZE, np.bool_)
    for robot in range(robots):
        standing[cells[robot]] = robot
        if carrying[robot]:
            taken[targets[robot]] = True

    delivered = 0
    for robot in range(robots):
        action, cell, target = actions[robot], cells[robot], targets[robot]
        beside_target = abs(cell - target) == 1 or abs(cell - target) == SIZE
        if UP <= action <= RIGHT and free[cell + OFFSETS[action]]:
            goals[robot] = cell + OFFSETS[action]
        elif action == PICKUP and not carrying[robot] and beside_target and not taken[target]:
            carrying[robot] = taken[target] = True
        elif action == DROP and carrying[robot] and cell == entries[robot]:
            carrying[robot] = False
            delivered += 1
        else:
            actions[robot] = WAIT

    # A claim is never withdrawn: nobody wins a contested cell, even when the other claimant has stopped.
    claims = np.zeros(SIZE * SIZE, np.uint8)
    for robot in range(robots):
        claims[goals[robot]] += 1
    blocked, settled = 0, False
    while not settled:
        settled = True
        for robot in range(robots):
            goal, other = goals[robot], standing[goals[robot]]
            swaps = other >= 0 and goals[other] == cells[robot]
            if goal != cells[robot] and (swaps or claims[goal] > 1):
                goals[robot], actions[robot] = cells[robot], WAIT
                claims[cells[robot]] += 1
                blocked, settled = blocked + 1, False

    for robot in range(robots):
        cells[robot] = goals[robot]
    return blocked, delivered
