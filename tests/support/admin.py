"""Forms of the admin, sent as a browser would send them."""

import re
from html.parser import HTMLParser

ADMIN = "/admin/podium_competitions/"


class Form(HTMLParser):
    """What a browser would send for a page's fields, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self._name = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name = None if "disabled" in attributes else attributes.get("name")
        if tag == "input" and name and attributes.get("type") not in ("checkbox", "submit"):
            self.values[name] = attributes.get("value") or ""
        elif tag == "input" and name and "checked" in attributes:
            self.values[name] = "on"
        elif tag in ("select", "textarea"):
            self._name = name
        elif tag == "option" and self._name and "selected" in attributes:
            self.values[self._name] = attributes["value"]

    def handle_data(self, text):
        if self._name and self.lasttag == "textarea":
            self.values[self._name] = text.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._name = None


def change(client, competition, **changes):
    """`phases_0_title` stands for `phases-0-title`, and `__` for `-`. None unticks a box."""
    route = f"{ADMIN}competition/{competition.pk}/change/"
    changes = {
        re.sub(r"_(\d)_|__", lambda at: f"-{at[1]}-" if at[1] else "-", name): changes[name]
        for name in changes
    }
    values = Form(client.get(route).text).values | changes
    return client.post(route, {name: value for name, value in values.items() if value is not None})
