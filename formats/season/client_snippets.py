"""The configuration that each MCP client needs, in the form that its documentation gives."""

import json
from typing import NamedTuple

import tomli_w


class Snippet(NamedTuple):
    client: str
    instruction: str
    text: str


def snippets(address: str, token: str) -> list[Snippet]:
    headers = {"Authorization": f"Bearer {token}"}
    # Claude Desktop's file starts only local programs. On Windows it mangles an argument that has a space.
    bridge = ["-y", "mcp-remote", address, "--header", "Authorization:${PODIUM_AUTHORIZATION}"]
    bridged = {
        "command": "npx",
        "args": bridge + ["--allow-http"] * address.startswith("http:"),
        "env": {"PODIUM_AUTHORIZATION": headers["Authorization"]},
    }
    return [
        Snippet(
            "Claude Code",
            "Run this in a terminal.",
            f'claude mcp add --transport http podium {address} --header "Authorization: Bearer {token}"',
        ),
        Snippet(
            "Claude Desktop", "Add this to claude_desktop_config.json. It needs Node.js.", _servers(bridged)
        ),
        Snippet(
            "Codex",
            "Add this to ~/.codex/config.toml.",
            tomli_w.dumps({"mcp_servers": {"podium": {"url": address, "http_headers": headers}}}).strip(),
        ),
        Snippet("Cursor", "Add this to .cursor/mcp.json.", _servers({"url": address, "headers": headers})),
    ]


def _servers(server: object) -> str:
    return json.dumps({"mcpServers": {"podium": server}}, indent=2)
