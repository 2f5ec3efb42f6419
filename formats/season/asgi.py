from formats.season.tools.mcp import Endpoint

applications = {"/mcp": Endpoint()}
