"""Formats times with their offset, and parses the times that an organizer writes."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

DATE = r"\d{4}-\d\d-\d\d"
STYLES = {
    "full": "{0.day} {0:%b %Y, %H:%M}",
    "exact": "{0.day} {0:%b %Y, %H:%M:%S}",
    "short": "{0.day} {0:%b, %H:%M}",
    "clock": "{0:%H:%M}",
}


def format_time(moment: datetime, zone: str | tzinfo, style: str = "full") -> str:
    """Format a time in a zone, as in "1 Jun 2027, 18:00 UTC+8". Abbreviations such as CST are ambiguous."""
    local = moment.astimezone(ZoneInfo(zone) if isinstance(zone, str) else zone)
    return f"{STYLES[style].format(local)} {format_offset(local)}"


def format_offset(moment: datetime) -> str:
    offset = round((moment.utcoffset() or timedelta()).total_seconds() / 60)
    hours, minutes = divmod(abs(offset), 60)
    return f"UTC{'+' if offset > 0 else '-'}{hours}:{minutes:02}".removesuffix(":00") if offset else "UTC"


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
