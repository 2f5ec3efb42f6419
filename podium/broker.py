"""kombu's filesystem transport, changed so that a reader never sees a half-written file."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils import json


class Channel(filesystem.Channel):
    # For fanout, kombu lists the queues in a file, which it creates before it locks. Podium needs none.
    supports_fanout = False

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4().hex}.{queue}.msg")
        temporary = path.with_suffix(".part")
        temporary.write_text(json.dumps(payload))
        temporary.replace(path)


class Transport(filesystem.Transport):
    Channel = Channel
