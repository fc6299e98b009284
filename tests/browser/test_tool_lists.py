import json

from tests.browser.steps import click, open_page


def test_a_tool_downloads_as_a_providers_list(site, page):
    for tool in ("flights", "bookings-db"):
        open_page(site, page, "tool", tool=tool, tab="overview")
        click(page, "Download")
        with page.expect_download() as download:
            page.get_by_role("button", name="For Anthropic").click()
        assert json.loads(download.value.path().read_bytes())[0].keys() == {"name", "description", "input_schema"}
