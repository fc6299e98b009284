"""Who may reach the server."""

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from retrieval.services.access import Owner
from tests.support import PASSWORD

PATHS = ["/", "/library?lang=ar", "/api/v1/health", "/api/v1/openapi.json", "/media/x", "/_stcore/host-config", "/w"]


def stream_opens(url, **options):
    try:
        with connect(f"{url.replace('http', 'ws')}/_stcore/stream", proxy=None, **options):
            return True
    except InvalidStatus:
        return False


def visitor(url, number):
    """Each comes from an address of its own, as a proxy on this machine would report it."""
    return httpx.Client(base_url=url, headers={"X-Forwarded-For": f"192.0.2.{number}"}, timeout=60)


def test_loopback_needs_no_sign_in_and_refuses_strangers(server):
    url, _ = server
    hosts = [
        "localhost:1",
        "127.0.0.1",
        "[::1]:8501",
        "evil.example",
        "localhost.evil.example",
        "127.0.0.1.evil.example:80",
    ]
    assert [httpx.get(url, headers={"Host": host}).status_code for host in hosts] == [200] * 3 + [403] * 3
    assert visitor(url, 1).get("/").status_code == 403
    assert stream_opens(url) and not stream_opens(url, origin="http://evil.example")


def test_another_address_needs_a_password(cli):
    ran = cli("serve", "--host", "0.0.0.0")
    assert ran.status == 2 and "RETRIEVAL_PASSWORD" in ran.err


def test_with_a_password_everything_needs_it(locked_server):
    url, _ = locked_server
    stranger = visitor(url, 2)
    assert {stranger.get(path).status_code for path in PATHS} == {401}
    assert stranger.put("/_stcore/upload_file/a/b", content=b"x").status_code == 401
    assert stranger.post("/api/v1/search", json={}).json()["error"] == "unauthorized"
    assert stranger.get("/", headers={"Cookie": f"retrieval_owner={Owner('other').new_session()}"}).status_code == 401
    assert stranger.get("/fonts/%2e%2e/api/v1/health").status_code in (400, 404)
    assert not stream_opens(url)

    bearer = {"Authorization": f"Bearer {PASSWORD}".encode()}
    assert stranger.post("/api/v1/search", json={"agent": "airline", "query": ""}, headers=bearer).status_code == 400


@pytest.mark.parametrize(
    ("target", "location"), [("/library?lang=ar",) * 2, ("//evil.example", "/"), ("/\\evil.example", "/")]
)
def test_signing_in_leads_back_to_the_link_and_never_elsewhere(locked_server, target, location):
    owner = visitor(locked_server[0], 3)
    answer = owner.post("/sign-in", data={"password": PASSWORD, "target": target})
    assert answer.headers["location"] == location and "HttpOnly" in answer.headers["set-cookie"]
    assert owner.get("/library").status_code == 200
    owner.post("/sign-out")
    assert owner.get("/library").status_code == 401


def test_repeated_guesses_are_paused_by_form_and_by_token(locked_server):
    guesser = visitor(locked_server[0], 4)
    assert [guesser.post("/sign-in", data={"password": f"guess {n}"}).status_code for n in range(6)] == [401] * 5 + [
        429
    ]
    assert guesser.get("/api/v1/health", headers={"Authorization": f"Bearer {PASSWORD}".encode()}).status_code == 429


def test_guesses_from_many_addresses_are_paused_but_not_a_known_agent():
    owner = Owner("secret")
    assert owner.check(b"secret", "agent") == "right"
    assert [owner.check(b"guess", str(n)) for n in range(21)] == ["wrong"] * 20 + ["wait"]
    assert owner.check(b"secret", "agent") == "right"
