"""The season's routes in the REST API."""
