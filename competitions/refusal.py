"""The exception that a service raises when it refuses a request."""


class Refusal(Exception):
    """A refused request, with a stable code for programs and a sentence that tells people what to do."""

    def __init__(self, code: str, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.retry_after = retry_after
