from django.test import Client, RequestFactory

from competitions.submissions import upload_limits


def limit_for(client):
    factory = RequestFactory(**client.defaults)
    factory.cookies = client.cookies
    return upload_limits.for_sender(factory.post("/"))


def test_only_a_competitions_teams_and_organizers_may_send_as_much_as_it_allows(make_event):
    large, small = (
        make_event("large", kind={"max_bytes": 200 << 20}),
        make_event("small", kind={"max_bytes": 99}),
    )
    assert {limit_for(each) for each in (large.client(), large.browser(), large.organizer)} == {200 << 20}
    strangers = [Client(), Client(headers={"Authorization": "Bearer guess"}), large.account("nobody")]
    assert [limit_for(each) for each in (small.client(), *strangers)] == [99, 0, 0, 0]
    assert f'data-max-bytes="{200 << 20}"' in large.browser().get(f"{large.site}team/").text
