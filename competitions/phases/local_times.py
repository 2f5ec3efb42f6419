"""Parses the times that an organizer writes in a file or a form. An ambiguous time is an error."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo

DATE = r"\d{4}-\d\d-\d\d"


def parse_time(value: object) -> datetime:
    """Parse a date and time, which is naive unless it was written with an offset. Raises ValueError."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if re.fullmatch(DATE, text):
        raise ValueError(f"{text} has no time of day. Add one, as in {text} 18:00.")
    moment = value if isinstance(value, datetime) else None
    if not moment and re.match(rf"{DATE}[Tt ]\d\d:\d\d", text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
    if not moment:
        raise ValueError("Write a date and a time, such as 2027-06-01 18:00.")
    if not 2000 <= moment.year < 3000:
        raise ValueError(f"The year {moment.year} is out of range.")
    return moment


def to_utc(moment: datetime, zone: tzinfo) -> datetime:
    """Convert a time to UTC, from `zone` if naive. Raises ValueError if DST skips or repeats the time."""
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        what = "comes twice" if first < second else "does not exist"
        message = f"{moment:%H:%M} {what} that day in {zone}, as the clocks change. Choose another time."
        raise ValueError(message)
    return first
