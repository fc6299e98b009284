from playwright.sync_api import expect

from tests.browser.steps import navigate, settle
from tests.support import PASSWORD


def test_signing_out_clears_every_tab_and_back_shows_the_sign_in_page(locked_site, page):
    page.goto(f"{locked_site.url}/?lang=en&workspace={locked_site.name}")
    page.get_by_label("Owner password").fill(PASSWORD)
    page.keyboard.press("Enter")
    navigate(page, "Playground")
    (board := page.context.new_page()).goto(f"{locked_site.url}/board?lang=en&workspace={locked_site.name}")
    board.locator(".sign-out").wait_for(state="attached")
    settle(board)

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Owner password")).to_be_visible()
    expect(board.get_by_label("Owner password")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Owner password")).to_be_visible()
