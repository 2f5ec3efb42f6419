"""Reads a downloaded starter kit, for a run on a team's own machine."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from challenges.files.archive import LARGE_ARCHIVE, Archive, pack, pack_folder
from challenges.files.documents import text_of
from scoring.plugin import SettingsError

VERSION = 1
POLICIES = "policies.toml"
CASES = "cases"


@dataclass(frozen=True)
class Kit:
    challenge: str
    challenge_version: str
    settings: dict[str, Any]  # the challenge's, and its submission kind's
    cases: bytes  # for `read_cases`
    kind: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read the kit's zip or its unpacked folder. Raises SettingsError if it is not a valid kit."""
        try:
            if path.is_dir():
                written = (path / POLICIES).read_bytes()
                cases = pack_folder(path / CASES, LARGE_ARCHIVE.unpacked_bytes)
            else:
                archive = Archive(path.read_bytes(), LARGE_ARCHIVE)
                written = archive.read(POLICIES)
                cases = pack(each for each in archive.items() if each[0].startswith(f"{CASES}/"))
            policies = tomllib.loads(text_of(POLICIES, written))
            if policies["version"] != VERSION:
                raise ValueError("It is from a later version of Podium")
            settings = {**policies["submission"], **policies["settings"]}
            return cls(
                policies["challenge"],
                policies["challenge_version"],
                settings,
                cases,
                policies.get("kind", ""),
            )
        except OSError as error:
            cause = f"Cannot read {error.filename}: {error.strerror}"
            raise SettingsError(f"{path} is not a starter kit. {cause}.") from None
        except KeyError as error:
            raise SettingsError(f"{path} is not a starter kit: it lacks {error}.") from None
        except (ValueError, TypeError, RecursionError) as error:
            cause = str(error).rstrip(".")
            raise SettingsError(f"{path} cannot be read as a starter kit. {cause}.") from None
