from formats.season.oauth import endpoints
from formats.season.tools.mcp import SECRET_PATH, Endpoint

applications = {
    **dict.fromkeys(["/mcp", SECRET_PATH], Endpoint()),
    **dict.fromkeys(endpoints.PATHS, endpoints.application),
}
