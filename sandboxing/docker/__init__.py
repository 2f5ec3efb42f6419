"""The Docker sandbox: a container for each program, with a warden as its first process."""
