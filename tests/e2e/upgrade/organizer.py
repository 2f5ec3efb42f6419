"""The admin site over HTTP, as an organizer uses it in a browser."""

import html
import re

import httpx


class Organizer:
    def __init__(self, address, username, password):
        self.http = httpx.Client(base_url=address, trust_env=False, timeout=120)
        self.http.get("/accounts/login/")
        reply = self.post("/accounts/login/", login=username, password=password)
        assert reply.is_redirect, f"{username} could not sign in with the password."

    def close(self):
        self.http.close()

    def get(self, path):
        return self.http.get(path).raise_for_status()

    def post(self, path, files=None, **fields):
        headers = {"X-CSRFToken": self.http.cookies["csrftoken"]}
        reply = self.http.post(path, data=fields, files=files, headers=headers)
        assert not reply.is_error, f"{path} answered {reply.status_code}: {reply.text}"
        return reply

    def submit(self, path, files=None, **fields):
        """Send a form that redirects once it is accepted."""
        reply = self.post(path, files, **fields)
        assert reply.is_redirect, f"{path} did not accept the form: {reply.text}"

    def import_competition(self, toml, slug, title):
        [path] = set(re.findall(r'href="(/admin/\w+/competition/add/)', self.get("/admin/").text))
        self.submit(path, {"file": (f"{slug}.toml", toml)}, preset="frontier", slug=slug, title=title)


def audit_entries(page):
    """The time, author and text of each entry on a page of the audit log."""
    rows = re.findall(r"<tr\b.*?</tr>", page.partition('id="audit"')[2].partition("</table>")[0], re.S)
    cells = (re.findall(r"<td\b[^>]*>(.*?)</td>", row, re.S) for row in rows)
    return [[html.unescape(re.sub("<.*?>", "", cell)).strip() for cell in row] for row in cells if row]
