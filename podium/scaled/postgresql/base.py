"""Django's PostgreSQL backend, with JSON kept as text, as in SQLite.

jsonb would sort the keys, whose order says which metric is the score. It would also refuse a NUL in an
agent's call, and turn a large float into an integer.
"""

import json
from typing import Any

from django.db.backends.postgresql import base, operations


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: Any) -> str:
        return json.dumps(value, cls=encoder, allow_nan=False)


class DatabaseWrapper(base.DatabaseWrapper):
    data_types = {**base.DatabaseWrapper.data_types, "JSONField": "text"}
    ops_class = DatabaseOperations

    def _configure_connection(self, connection: Any) -> bool:
        """Apply the settings in SESSION. PgBouncer would refuse them as the startup parameter `options`."""
        super()._configure_connection(connection)  # type: ignore[misc]
        for setting in self.settings_dict.get("SESSION", {}).items():
            connection.execute("SELECT set_config(%s, %s, false)", setting)
        return True  # they need a commit
