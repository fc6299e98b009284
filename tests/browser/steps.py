"""What a user does in the dashboard."""

from urllib.parse import urlencode


def open_page(site, page, path="", **query):
    visit(page, f"{site.url}/{path}?{urlencode({'workspace': site.name, 'lang': 'en'} | query)}")


def settle(page):
    page.wait_for_timeout(350)
    page.wait_for_selector("[data-testid=stApp][data-test-script-state=notRunning]")


def visit(page, url):
    page.goto(url)
    page.wait_for_selector("h1, [data-testid=stAlert], .st-key-phrase-box")
    settle(page)


def within(page):
    dialog = page.get_by_role("dialog")
    return dialog if dialog.count() else page.get_by_test_id("stMain")


def click(page, name, role="button"):
    within(page).get_by_role(role, name=name).first.click()
    settle(page)


def navigate(page, name):
    page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
    page.get_by_role("heading", name=name, level=1).wait_for()
    settle(page)


def fill(page, label, text):
    box = within(page).get_by_role("textbox", name=label).first
    box.fill(text)
    box.blur()
    settle(page)


def choose(page, label, text):
    box = within(page).get_by_role("combobox", name=label).first
    box.click()
    box.fill(text)
    page.get_by_role("option", name=text).first.click()
    settle(page)


def upload(page, path):
    within(page).locator("input[type=file]").set_input_files(path)
    page.get_by_test_id("stFileChipDeleteBtn").wait_for()
    page.wait_for_timeout(500)
    settle(page)


def ask(page, phrase):
    box = page.locator(".st-key-phrase-box input")
    box.fill(phrase)
    box.press("Enter")
    settle(page)
