"""The warehouse's local commands. They need no server or account, and use the server's engine."""
