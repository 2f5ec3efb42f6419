import pytest

from tests.support.entries import claiming


@pytest.mark.parametrize("charset", ["idna", "hex", "rot13", "utf-7", "utf-16", "punycode", "iso-8859-1"])
@pytest.mark.parametrize("route", ["api", "page"])
def test_a_form_is_read_as_utf8_whatever_charset_it_names(event, charset, route):
    parts = [('name="upload"', ""), ('name="file"; filename="é.py"', claiming(101).content.decode())]
    body = "".join(f"--B\r\nContent-Disposition: form-data; {head}\r\n\r\n{text}\r\n" for head, text in parts)
    client = event.client() if route == "api" else event.browser()
    address = f"{event.api}submissions/" if route == "api" else f"{event.site}team/"
    client.generic(
        "POST", address, f"{body}--B--".encode(), f"multipart/form-data; boundary=B; charset={charset}"
    )
    assert event.competition.submissions.get().filename == "é.py"
