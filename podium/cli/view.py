"""`podium view`: play local replays in the site's viewer, served by a small local HTTP server."""

import json
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import stop, stop_on_os_error

ROOT = Path(__file__).parents[2]
STATIC = ROOT / "podium/web/static/podium"
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
MAX_BYTES = 64 << 20


def view(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="A replay, or two to compare.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Play a replay in your browser, or two side by side. Reloading the page reads the files again."""
    from competitions.plugins.registry import CHALLENGES

    if len(files) > 2:
        stop("At most two replays fit side by side.")
    for file in files:
        if not file.is_file():
            stop(f"There is no file {file}.")
        if file.stat().st_size > MAX_BYTES:
            stop(f"{file} is too large for a replay: the limit is {MAX_BYTES >> 20} MiB.")
    # Serve every challenge's viewer. The page finds the one that accepts the file.
    viewers = {f"viewer-{name}.js": each.viewer for name, each in CHALLENGES.usable().items() if each.viewer}
    served: dict[str, Path | bytes] = {path.name: path for path in STATIC.iterdir()}
    served |= viewers | {f"replay-{index}": file for index, file in enumerate(files)}
    replays = [
        {"title": file.name, "path": f"replay-{index}", "viewers": [f"./{name}" for name in viewers]}
        for index, file in enumerate(files)
    ]
    page = (ROOT / "templates/podium/local_viewer.html").read_text(encoding="utf-8")
    served["index.html"] = page.replace("$REPLAYS", json.dumps(replays).replace("<", "\\u003c")).encode()
    with suppress(KeyboardInterrupt):
        _serve(served, port, browser)


def _serve(served: dict[str, Path | bytes], port: int, browser: bool) -> None:
    import threading
    import webbrowser
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    folder = f"/{secrets.token_urlsafe(12)}/"  # other users of this machine, and other sites, cannot guess it

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = self.path.removeprefix(folder) or "index.html" if self.path.startswith(folder) else ""
            try:
                content = found.read_bytes() if isinstance(found := served[name], Path) else found
            except (KeyError, OSError):
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", TYPES.get(Path(name).suffix, "application/octet-stream"))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments: object) -> None:
            pass

    with stop_on_os_error(f"listen on port {port}"):
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    with server:
        typer.echo(f"The replay is at {(address := f'http://127.0.0.1:{server.server_port}{folder}')}")
        typer.echo("Press Ctrl-C to stop.")
        if browser:  # a text browser does not return until it is closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve_forever()
