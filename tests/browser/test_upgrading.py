from playwright.sync_api import expect

from tests.browser.steps import click, open_page


def test_a_minimum_from_an_earlier_search_is_kept_or_given_up(site, page):
    agents = site.workspace.agents
    for name, choice, left in (("airline", "Keep", 57), ("courier", "Use the default", None)):
        agents.change(agents.named(name), own_min_score=57, minimum_version=0)
        open_page(site, page, agent=name)
        expect(notice := page.get_by_text("An update has changed the scores")).to_contain_text(name)
        click(page, choice)
        expect(notice).to_have_count(0)
        assert agents.named(name).own_min_score == left
