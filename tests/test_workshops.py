"""Guests, over HTTP, and the report."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from retrieval.catalog import transfer
from retrieval.catalog.records import Wording
from retrieval.services import workshops
from retrieval.services.access import guest_addresses
from retrieval.services.editing import add_examples, save_wording
from retrieval.services.guests import Room
from retrieval.services.reporting import report_html
from retrieval.tuning.comparison import compare
from tests.support import CANCEL, MARKUP, RETURNS, item_of


def open_room(workspace, agent="airline"):
    agent = workspace.agents.named(agent)
    workshops.open_workshop(workspace, agent, "Tuesday")
    return Room(workspace, workspace.workshops.of(agent.id)[0])


@pytest.fixture
def room(locked_site):
    return open_room(locked_site.workspace)


@pytest.fixture
def link(locked_site, room):
    return f"{locked_site.url}/w/{room.workshop.token}"


def guest_at(link):
    guest = httpx.Client(follow_redirects=True, timeout=120)
    assert guest.get(link).status_code == 200
    return guest


def test_a_guests_link_opens_nothing_else(locked_site, room, link):
    guest, token = guest_at(link), room.workshop.token
    for path in (
        "/",
        f"/workshop?token={token}",
        "/api/v1/health",
        f"/w/{token}/_stcore/host-config",
        "/w/",
        "/w/%00",
        f"/w/{token[:-1]}",
    ):
        answer = guest.get(
            locked_site.url + path, headers={"Authorization": f"Bearer {token}"} if "api" in path else {}
        )
        assert answer.status_code in (400, 401, 404) and "airline" not in answer.text, path
    assert token.encode() not in transfer.to_file(room.workspace.database)

    other = open_room(room.workspace, "courier")
    said = other.say("a secret of another room", "", "")
    assert "secret" not in guest.get(link, params={"said": said}).text
    guest.post(link, data={"said": said, "verdict": "yes"})
    assert other.result(said)[0].approved is None


def test_a_closed_link_never_works_again(room, link):
    guest = guest_at(link)
    for is_open in (False, True):
        workshops.set_open(room.workspace, room.workshop.suite, is_open)
        assert guest.post(link, data={"phrase": "hello"}).status_code == guest.get(link).status_code == 404
    assert room.workspace.workshops.remarks(room.workshop.suite) == []


def test_phrases_are_limited_in_length_and_rate_and_none_is_lost(room, link):
    def say(number):
        return guest_at(link).post(link, data={"phrase": f"cancel booking {number}"}).status_code

    with ThreadPoolExecutor(8) as guests:
        assert set(guests.map(say, range(8))) == {200}
    guest = guest_at(link)
    refused = guest.post(link, data={"phrase": "x" * 301})
    assert refused.status_code == 400 and "x" * 301 in refused.text
    assert guest.post(link, data={"phrase": "x" * 70_000}).status_code == 413
    assert [guest.post(link, data={"phrase": "again"}).status_code for _ in range(11)] == [200] * 10 + [429]
    assert len(room.workspace.workshops.remarks(room.workshop.suite)) == 18


def test_the_suite_follows_guests_and_the_host(workspace):
    room = open_room(workspace)
    suite = room.workshop.suite

    def expectations():
        return {case.phrase: [target.key for target in case.expected] for case in workspace.suites.cases(suite)}

    room.judge(room.say("Cancel my booking", "", ""), True)
    room.judge(room.say("Change my seat", "", ""), False)
    assert expectations() == {"Cancel my booking": [CANCEL]}
    workshops.set_expected(workspace, suite, "Change my seat", ())
    room.judge(room.say("change my seat!", "", ""), True)
    workshops.set_visibility(workspace, suite, ["Cancel my booking"], "hidden")
    assert expectations() == {"Change my seat": []}
    assert workshops.Tally.of(workspace.workshops.remarks(suite)) == workshops.Tally(2, 1, 1)
    workshops.set_visibility(workspace, suite, ["Cancel my booking"], "shown")
    assert len(expectations()) == 2


@pytest.mark.parametrize(("language", "direction"), [("en", "ltr"), ("ar", "rtl")])
def test_the_report_shows_an_honest_before_and_after(workspace, language, direction):
    room, item = open_room(workspace, "courier"), item_of(workspace, "parcels", "POST /rma")
    suite, fixed, taught = room.workshop.suite, "Can I get a refund for something I bought", "أبغى أرد الغرض"
    for phrase in (fixed, taught, MARKUP, "something rude"):
        room.say(phrase, "", "")
        workshops.set_expected(workspace, suite, phrase, (item.target,))
    save_wording(workspace, item, Wording("Return an item", RETURNS))
    add_examples(workspace, [(item.target, taught)])
    workshops.run_again(workspace, room.workshop)
    workshops.set_visibility(workspace, suite, ["something rude"], "hidden")

    before, after = workshops.before_and_after(workspace, suite)
    change = compare(before, after)
    assert ([new.case.phrase for _, new in change.fixed], change.left_out) == ([fixed], 1)
    report = report_html(after, MARKUP, language, None, before).decode()
    assert all(text in report for text in (f'dir="{direction}"', "Create RMA", RETURNS, fixed, "&lt;b&gt;bold"))
    assert "rude" not in report and not re.search(r"<script|<img|<link|<b>bold|url\((?!data:)", report)


def test_the_report_owns_up_to_phrases_that_its_figures_lack(workspace):
    room, judged, unjudged = open_room(workspace, "courier"), "Cancel my order", "the box smells of fish"
    suite = room.workshop.suite
    for phrase in (judged, unjudged, "something rude"):
        room.say(phrase, "", "")
    workshops.set_expected(workspace, suite, judged, ())
    workshops.set_visibility(workspace, suite, ["something rude"], "hidden")
    workshops.run_again(workspace, room.workshop)

    before, after = workshops.before_and_after(workspace, suite)
    report = report_html(after, "room", "en", None, before, workshops.uncounted(workspace, suite, after)).decode()
    assert "outside the figures: 1." in report and unjudged in report and "rude" not in report


def test_the_link_names_an_address_that_a_phone_can_reach():
    assert guest_addresses("https://tools.example/workshop", "127.0.0.1") == ["https://tools.example"]
    assert guest_addresses("http://localhost:8501/workshop", "127.0.0.1") == ["http://localhost:8501"]
    *others, last = guest_addresses("http://localhost:8501/workshop", "0.0.0.0")
    assert last == "http://localhost:8501" and all(re.fullmatch(r"http://(?!127)[\d.]+:8501", own) for own in others)
