"""The web server's WebSockets. An update is compressed once, for all the sockets that get it."""

from collections import deque
from typing import Any, ClassVar

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.extensions.permessage_deflate import PerMessageDeflate, ServerPerMessageDeflateFactory
from websockets.frames import Frame, Opcode


class SharedDeflate(PerMessageDeflate):
    # Each is a text, a window size and their frame. Comparing texts is much faster than hashing them.
    _latest: ClassVar[deque[tuple[object, int, Frame]]] = deque(maxlen=8)

    def encode(self, frame: Frame) -> Frame:
        if frame.opcode is not Opcode.TEXT or not frame.fin:
            return super().encode(frame)
        for text, window_bits, compressed in self._latest:
            if text == frame.data and window_bits == self.local_max_window_bits:
                return compressed
        self._latest.appendleft((frame.data, self.local_max_window_bits, compressed := super().encode(frame)))
        return compressed


class SharedDeflateFactory(ServerPerMessageDeflateFactory):
    def __init__(self) -> None:
        # Without context takeover, a message's compressed form does not depend on earlier messages.
        super().__init__(server_no_context_takeover=True, client_no_context_takeover=True)

    def process_request_params(self, *arguments: Any) -> tuple[Any, PerMessageDeflate]:
        parameters, agreed = super().process_request_params(*arguments)
        return parameters, SharedDeflate(
            True, True, agreed.remote_max_window_bits, agreed.local_max_window_bits
        )


class Sockets(WebSocketsSansIOProtocol):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.conn.available_extensions = [SharedDeflateFactory()]
