import boto3
import pytest
from django.db import connection

from podium.scaled.store import CLIENT_CONFIG


@pytest.mark.services
@pytest.mark.parametrize("django_db_setup", ["postgresql"], indirect=True)
def test_a_session_is_configured_with_no_startup_parameter_that_pgbouncer_would_refuse(django_db_setup, db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT setting, source FROM pg_settings WHERE name = 'jit'")
        assert cursor.fetchone() == ("off", "session")
    assert "options" not in connection.get_connection_params()


def test_an_upload_to_the_store_has_no_trailer():
    def stop(request, **_):
        raise InterruptedError(dict(request.headers))

    client = boto3.client(
        "s3",
        "us-east-1",
        endpoint_url="https://127.0.0.1:1",
        aws_access_key_id="a",
        aws_secret_access_key="b",
        config=CLIENT_CONFIG,
    )
    client.meta.events.register("before-send.s3.PutObject", stop)
    with pytest.raises(InterruptedError) as raised:
        client.put_object(Bucket="bucket", Key="key", Body=b"file")
    assert not [name for name in raised.value.args[0] if "trailer" in name.lower()]
