"""A team's side of the REST API."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx

POLL_SECONDS = 0.2


class ApiError(Exception):
    """The server refused, or could not be reached."""


class Client:
    def __init__(self, address: str, competition: str, token: str = "") -> None:
        self._base = f"{address}/api/v1/competitions/{competition}/"
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(headers=headers, timeout=30, trust_env=False)

    def close(self) -> None:
        self._http.close()

    def get(self, route: str) -> httpx.Response:
        """`route` is relative to the competition, or is an address that the API gave."""
        return self._request("GET", route)

    def submit(self, file: Path, idempotency_key: str = "") -> dict[str, Any]:
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        files = {"file": (file.name, file.read_bytes())}
        return dict(self._request("POST", "submissions/", files=files, headers=headers).json())

    def verdict(
        self, submission: dict[str, Any], pause: Callable[[float], object] = time.sleep
    ) -> dict[str, Any]:
        """Wait until the submission is finished, and return it."""
        while submission["status"] in ("queued", "running"):
            pause(POLL_SECONDS)
            submission = self.get(submission["url"]).json()
        return submission

    def _request(self, method: str, route: str, **options: Any) -> httpx.Response:
        url = httpx.URL(self._base).join(route)
        try:
            response = self._http.request(method, url, **options)
        except httpx.HTTPError as error:
            raise ApiError(f"Cannot reach {url}: {error}.") from error
        if response.is_success:
            return response
        is_json = response.headers.get("content-type") == "application/json"
        raise ApiError(
            response.json()["error"]["message"] if is_json else f"{url} gave {response.status_code}."
        )
