"""The part of the REST API that needs the boards."""
