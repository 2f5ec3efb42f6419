"""The document in which an HTML artifact plays. It is the same file on the site and in an export.

It runs nothing itself, and holds the artifact in a second sandboxed frame. That frame inherits its content
policy, and cannot navigate away, since the policy of a frame's parent decides where the frame may go.
"""

from pathlib import Path

from django.utils.html import format_html

from formats.lab.contracts.values import as_text

POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; "
    "media-src data: blob:; frame-src 'none'; worker-src 'none'; form-action 'none'; base-uri 'none'"
)
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; sandbox allow-scripts; frame-ancestors 'self'",
    # No content policy covers WebRTC, or the connection that a browser opens ahead of a request.
    "Connection-Allowlist": "()",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "no-referrer",
}
GUARD = Path(__file__).with_name("guard.js")
DOCUMENT = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="referrer" content="no-referrer">
<title>An entrant's artifact</title>
<style>
html, body, iframe {{ display: block; width: 100%; height: 100%; margin: 0; border: 0; background: #fff; }}
</style>
<iframe title="An entrant's artifact" sandbox="allow-scripts" srcdoc="{}"></iframe>
</html>
"""


def document(artifact: bytes) -> str:
    return format_html(DOCUMENT, POLICY, f"<script>{GUARD.read_text()}</script>{as_text(artifact)}")
