"""Repeats a game in another process, where sets have another order and no state is left over."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence

from challenges.contracts.challenge import Challenge, Game
from podium.plugin.conformance.check import Breach, require

# The pickles are between two processes of the plugin's author. Nothing in them is an entry's own.
PROGRAM = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
output, sys.stdout = sys.stdout.buffer, sys.stderr
from podium.plugin.conformance.recording import repeated
pickle.dump(repeated(*pickle.load(sys.stdin.buffer)), output)
"""


def repeated_elsewhere(challenge: Challenge, game: Game, replies: Sequence[bytes]) -> list[str]:
    try:
        sent = pickle.dumps(sys.path) + pickle.dumps((challenge, game, replies))
    except (pickle.PicklingError, AttributeError) as error:
        raise Breach(f"Another process must be able to import its class. {error}") from None
    environment = os.environ | {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    done = subprocess.run([sys.executable, "-c", PROGRAM], input=sent, capture_output=True, env=environment)
    require(
        not done.returncode, f"It fails in another process.\n{done.stderr.decode(errors='replace')[-1000:]}"
    )
    return list(pickle.loads(done.stdout))
