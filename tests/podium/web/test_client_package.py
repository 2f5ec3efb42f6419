import io
import re
import zipfile

import pytest

from podium.web import client_package
from tests.support.packages import ROOT, pip


@pytest.mark.slow
def test_the_wheel_that_the_overview_names_has_what_a_built_wheel_has(event, client, tmp_path):
    [path] = re.findall(
        r"pipx install http://testserver(\S+\.whl)", client.get(f"{event.site}overview/").text
    )
    served = zipfile.ZipFile(io.BytesIO(client.get(path).getvalue()))
    pip("wheel", "--wheel-dir", tmp_path, ROOT)
    with zipfile.ZipFile(tmp_path / path.rpartition("/")[2]) as built:
        assert set(served.namelist()) == set(built.namelist())


def test_an_operator_can_name_another_source(event, client, settings):
    settings.PODIUM_CLIENT_SOURCE = "git+https://example.org/podium"
    assert "pipx install git+https://example.org/podium" in client.get(f"{event.site}overview/").text
    assert client.get(f"/client/{client_package.filename()}").status_code == 404
