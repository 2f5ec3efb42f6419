"""Replays: gzipped JSON with each episode's seed and actions, and pictures of the first episode."""

import base64
import gzip
import io
import logging
import math
import zlib
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, Literal

from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from challenges.contracts.challenge import Replayed
from challenges.contracts.faults import ReplayError
from challenges.environments import actions
from challenges.environments.episodes import Episodes
from challenges.environments.libraries import Environment
from scoring.plugin import SettingsError, explain
from scoring.values import Outcome

MAX_BYTES = 256 << 20  # unpacked
MAX_PIXELS = 640  # of a picture's longer side
METRIC = "mean_return"

logger = logging.getLogger(__name__)


class Episode(BaseModel):
    seed: str | None  # a whole number, which JavaScript could not read exactly; None continues the last one
    steps: list[list[Any]] = []  # the actions of the seats that acted, in the environment's order
    returns: list[float] = []


class Frame(BaseModel):
    step: int
    returns: list[float]
    picture: str  # WebP, in Base64


class Replay(BaseModel):
    format: Literal["podium-environment-replay"]
    version: Literal[1]
    environment: Environment
    agents: list[str]
    episodes: list[Episode] = Field(min_length=1)
    frames: list[Frame] = []
    steps_a_second: float = 4


def outcome(episodes: Sequence[Episode]) -> Outcome:
    by_seat = zip(*(each.returns for each in episodes), strict=True)
    return Outcome(*({METRIC: fmean(returns)} for returns in by_seat))


def pack(environment: Environment, episodes: list[Episode], frames: int) -> bytes:
    agents = [each.name for each in environment.agents()]
    replay = Replay(
        format="podium-environment-replay",
        version=1,
        environment=environment,
        agents=agents,
        episodes=episodes,
    )
    try:
        _draw(replay, frames)
    except Exception as error:  # many environments cannot render, and the result must not depend on it
        logger.warning("The replay of %s has no pictures: %s", environment.env, error)
    return gzip.compress(replay.model_dump_json().encode(), compresslevel=1, mtime=0)


def recompute(content: bytes) -> Replayed:
    replay, again = _read(content), []
    try:
        with replay.environment.open() as episodes:
            for episode in replay.episodes:
                for _ in _play(episodes, episode):
                    pass
                again.append(Episode(seed=episode.seed, returns=episodes.returns))
        return Replayed(outcome(replay.episodes), outcome(again))
    except SettingsError as error:
        raise ReplayError(str(error)) from None
    except ValueError as error:
        raise ReplayError(f"The replay's actions do not fit {replay.environment.env}: {error}.") from None


def _read(content: bytes) -> Replay:
    try:
        text = (
            gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES) if content[:1] == b"\x1f" else content
        )
        return Replay.model_validate_json(text)
    except (OSError, EOFError, zlib.error):
        raise ReplayError("The file is cut short or damaged.") from None
    except ValidationError as error:
        raise ReplayError(f"This is not a replay of an environment. {explain(error)[:300]}") from None


def _play(episodes: Episodes, episode: Episode) -> Iterator[int]:
    """Repeat an episode, and yield the number of steps made at each state. Raises ValueError."""
    spaces = list(map(actions.describe, episodes.action_spaces))
    views = episodes.reset(None if episode.seed is None else int(episode.seed))
    yield 0
    for number, replies in enumerate(episode.steps, 1):
        if len(replies) != len(views) or not views:
            raise ValueError(f"step {number} needs {len(views)} action(s)")
        try:
            chosen = {
                seat: actions.to_action(spaces[seat], each, episodes.binding_mask(view))
                for (seat, view), each in zip(views.items(), replies, strict=True)
            }
        except actions.Illegal as expected:
            raise ValueError(f"step {number} needs {expected}") from None
        views = episodes.step(chosen)
        yield number
    if views:
        raise ValueError("they end before the episode does")


def _draw(replay: Replay, frames: int) -> None:
    """Add up to this many pictures, evenly spaced. A second environment draws them, so play is not slowed."""
    if not frames:
        return
    last = len(replay.episodes[0].steps)
    stride = max(1, math.ceil(last / max(1, frames - 1)))
    with replay.environment.open(renders=True) as episodes:
        replay.steps_a_second = episodes.env.metadata.get("render_fps", replay.steps_a_second)
        for step in _play(episodes, replay.episodes[0]):
            if (last - step) % stride == 0 or not step:
                picture = _encoded(episodes.env.render())
                replay.frames.append(Frame(step=step, returns=episodes.returns, picture=picture))


def _encoded(pixels: Any) -> str:
    image, encoded = Image.fromarray(pixels), io.BytesIO()
    image.reduce(math.ceil(max(image.size) / MAX_PIXELS)).save(encoded, "WEBP", quality=75, method=0)
    return base64.b64encode(encoded.getvalue()).decode()
