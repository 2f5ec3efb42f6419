"""Running a whole server from one command: its processes, the demo and the rehearsal."""
