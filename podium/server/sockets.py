"""The web server's WebSockets. An update is compressed once, for all the sockets that get it."""

from functools import lru_cache
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.extensions.permessage_deflate import PerMessageDeflate, ServerPerMessageDeflateFactory
from websockets.frames import Frame, Opcode


@lru_cache(maxsize=16)
def _compressed(text: bytes, window_bits: int) -> Frame:
    return PerMessageDeflate(True, True, window_bits, window_bits).encode(Frame(Opcode.TEXT, text))


class SharedDeflate(PerMessageDeflate):
    def encode(self, frame: Frame) -> Frame:
        if frame.opcode is Opcode.TEXT and frame.fin:
            return _compressed(bytes(frame.data), self.local_max_window_bits)
        return super().encode(frame)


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
