"""The client for the REST API and the board's WebSocket."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx

if TYPE_CHECKING:
    from challenges.contracts.entry import Entry

Json = dict[str, Any]
POLL_SECONDS = 0.2
UNFINISHED = ("queued", "running")
UNREACHABLE = "unreachable"
MAX_MESSAGE_BYTES = 16 << 20


class ApiError(Exception):
    """The server refused a request with one of the API's error codes, or could not be reached."""

    def __init__(self, text: str, code: str = UNREACHABLE, status: int = 0, retry_after: int | None = None):
        super().__init__(text)
        self.code, self.status, self.retry_after = code, status, retry_after

    @property
    def is_retryable(self) -> bool:
        """Whether the same request could work a moment later, as after a restart."""
        return self.code == UNREACHABLE or self.status >= 500


class Client:
    def __init__(self, address: str, competition: str, token: str = "") -> None:
        self.address, self.competition, self.token = address, competition, token
        self._base = httpx.URL(f"{address}/api/v1/competitions/{competition}{'/' * bool(competition)}")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._is_remote = self._base.host not in ("127.0.0.1", "localhost", "::1")  # only these use a proxy
        timeout = httpx.Timeout(30, connect=5)
        self._http = httpx.Client(headers=self._headers, timeout=timeout, trust_env=self._is_remote)

    def close(self) -> None:
        self._http.close()

    def get(self, route: str) -> httpx.Response:
        """Send a GET request. `route` is relative to the competition, or is a URL that the API returned."""
        return self._request("GET", route)

    def read(self, route: str) -> Json:
        return self._json(self.get(route))

    def submission(self, number: int) -> Json:
        try:
            return self.read(f"submissions/{number}/")
        except ApiError as error:
            if error.code != "not_found":
                raise
            message = f"There is no submission {number} that you may see."
            raise ApiError(message, error.code, error.status) from None

    def submit(self, file: Path, idempotency_key: str = "", problem: str = "") -> Json:
        from challenges.contracts.entry import Entry

        return self.send(Entry.read(file), idempotency_key, problem=problem)

    def send(
        self,
        entry: "Entry",
        idempotency_key: str = "",
        based_on: Sequence[int] = (),
        problem: str = "",
        description: Mapping[str, str] | None = None,
    ) -> Json:
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        files = {"file": (entry.filename.encode(errors="replace").decode(), entry.content)}
        fields = {"based_on": ",".join(map(str, based_on)), "problem": problem, **(description or {})}
        response = self._request("POST", "submissions/", files=files, data=fields, headers=headers)
        return self._json(response)

    def declare(self, model: str, version: str = "") -> None:
        self._request("PUT", "model/", json={"model": model, "version": version})

    def withdraw(self, claim: int, reason: str = "") -> None:
        self._request("POST", f"records/{claim}/withdrawal/", json={"reason": reason})

    def verdict(self, submission: Json, pause: Callable[[float], object] = time.sleep) -> Json:
        """Wait until the submission is finished, and return it."""
        while submission["status"] in UNFINISHED:
            pause(POLL_SECONDS)
            submission = self.read(f"submissions/{submission['id']}/")
        return submission

    def boards(self, phase: str = "") -> Iterator[Json]:
        """Yield the current board, and then each update. Raises ApiError when the socket drops."""
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        address = self._base.copy_with(
            scheme=self._base.scheme.replace("http", "ws"),
            path=f"/ws/competitions/{self.competition}/",
            params={"phase": phase} if phase else None,
        )
        options: dict[str, Any] = {"proxy": True if self._is_remote else None, "max_size": MAX_MESSAGE_BYTES}
        try:
            with connect(str(address), additional_headers=self._headers, **options) as socket:
                while True:
                    yield json.loads(socket.recv())["board"]
        except (OSError, WebSocketException) as error:
            raise ApiError(f"The connection to {self.address} was lost.") from error

    def _request(self, method: str, route: str, **options: Any) -> httpx.Response:
        try:
            response = self._http.request(method, self._base.join(route), **options)
        except (httpx.HTTPError, UnicodeError) as error:
            cause = "no answer" if isinstance(error, httpx.TimeoutException) else str(error).rstrip(".")
            cause = cause.rpartition("] ")[2]  # without "[Errno 111]"
            message = f"Cannot reach {self.address} ({cause}): check the address and your network."
            raise ApiError(message) from error
        if response.is_success:
            return response
        try:
            refusal = response.json()["error"]
            message, code = refusal["message"], refusal["code"]
        except (ValueError, KeyError, TypeError):
            raise self._not_podium_error(response) from None
        raise ApiError(message, code, response.status_code, refusal.get("retry_after"))

    def _json(self, response: httpx.Response) -> Json:
        try:
            return dict(response.json())
        except (ValueError, TypeError):
            raise self._not_podium_error(response) from None

    def _not_podium_error(self, response: httpx.Response) -> ApiError:
        """Return the error for a response that is not from Podium's API, such as a proxy's."""
        if response.next_request:
            moved = response.next_request.url
            problem = f"redirects to {moved.scheme}://{moved.netloc.decode()}: try that address."
        else:
            path, status = response.url.path, response.status_code
            problem = f"does not answer as Podium does ({path} gave {status}): check the address."
        return ApiError(f"{self.address} {problem}", "not_podium", response.status_code)
