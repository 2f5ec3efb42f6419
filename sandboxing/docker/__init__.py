"""The Docker sandbox: a container for each program, with a supervisor (the warden) as process 1."""
