import jsonschema
from django.core.management import call_command
from django.test import Client


def test_the_schema_is_valid_and_has_no_gaps(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "teamToken" in (tmp_path / "schema.yaml").read_text()


def test_replies_match_the_schema(event):
    event.play(150)
    schema = Client().get("/api/schema/?format=json").json()
    checked = 0
    for route, methods in schema["paths"].items():
        if described := methods["get"]["responses"]["200"]["content"].get("application/json"):
            reply = event.client().get(route.format(slug="event", id=1)).json()
            jsonschema.validate(
                reply, _with_nulls({**described["schema"], "components": schema["components"]})
            )
            checked += 1
    assert checked == 6


def _with_nulls(part):
    """OpenAPI 3.0's `nullable`, in the words of JSON Schema."""
    if not isinstance(part, dict):
        return part
    plain = {key: _with_nulls(value) for key, value in part.items()}
    return {"anyOf": [plain, {"type": "null"}]} if part.get("nullable") else plain
