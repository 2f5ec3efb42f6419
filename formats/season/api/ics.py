"""A competition's sub-rounds as an iCalendar file."""

from collections.abc import Iterable
from datetime import datetime

from icalendar import Calendar, Event, vText

from formats.season.visibility import ShownSubRound


def calendar_file(title: str, address: str, sub_rounds: Iterable[ShownSubRound], now: datetime) -> bytes:
    """`address` is that of the schedule's page. It also keeps the events apart from any other server's."""
    calendar = Calendar()
    for name, text in {"prodid": "-//Podium//Schedule//EN", "version": "2.0", "x-wr-calname": title}.items():
        calendar.add(name, vText(text))
    for each in sub_rounds:
        minutes = (each.gate_closes_at - each.opens_at).total_seconds() / 60
        event = Event()
        properties = {
            "uid": f"{address}#{each.round_id}",
            "dtstamp": now,
            "dtstart": each.opens_at,
            "dtend": each.deadline_at,
            "summary": f"{title}: {each.problem} (window {each.window}, wave {each.wave})",
            "description": f"Join {each.round_id} in its first {minutes:g} minutes.",
            "status": "CANCELLED" if each.cancelled else "CONFIRMED",
            "url": address,
        }
        for name, value in properties.items():
            event.add(name, value)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
