from playwright.sync_api import expect

from tests.browser.steps import choose, click, fill, navigate, open_page, settle, upload
from tests.support import MARKUP, RETURNS, item_of


def test_the_guides_walk_from_a_miss_to_a_proven_fix(site, page):
    open_page(site, page, "suites", agent="courier")
    click(page, "Run all phrases")
    expect(page.locator(".figures")).to_contain_text("likely")
    page.get_by_text("Came first, by operation").click()
    expect(page.locator(".bar-row", has_text="POST /rma")).to_be_visible()

    navigate(page, "Tune")
    choose(page, "Operation", "POST /rma")
    fill(page, "Summary", "Return an item")
    fill(page, "Description", RETURNS)
    click(page, "Preview the effect")
    expect(page.locator("tr", has_text="✓ Fixed").first).to_contain_text("POST /rma")
    fixed = page.locator("tr:visible", has_text="✓ Fixed").all_inner_texts()
    assert not item_of(site.workspace, "parcels", "POST /rma").edited
    click(page, "Save")

    navigate(page, "Suites")
    click(page, "Run all phrases")
    click(page, "Before and after", "tab")
    expect(page.locator(".js-plotly-plot")).to_contain_text("Run 2")
    assert fixed and set(page.locator("tr", has_text="✓ Fixed").all_inner_texts()) == set(fixed)
    click(page, "Minimum score", "tab")
    click(page, "Use ")
    assert site.workspace.agents.named("courier").own_min_score is not None

    navigate(page, "Tune")
    click(page, "Export and bulk edit", "tab")
    with page.expect_download() as download:
        click(page, "The spec, with your wording")
    assert RETURNS in download.value.path().read_text(encoding="utf-8")


def test_a_suite_is_built_from_a_file_and_a_saved_test(site, page, file):
    open_page(site, page, "suites", agent="courier")
    click(page, "New suite")
    fill(page, "Name", "calls")
    click(page, "Save")
    upload(page, file("العبارة;المتوقع\nأريد إرجاعه;createRna\n", "calls.csv"))
    click(page, "Add to the suite")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("createRma")
    page.get_by_test_id("stFileChipDeleteBtn").click()
    settle(page)
    fill(page, "cells copied", "أريد إرجاعه\tcreateRma")
    click(page, "Add to the suite")

    open_page(site, page, agent="courier", suite="calls", q=MARKUP)
    page.get_by_text("Keep this phrase").click()
    click(page, "should match nothing")
    navigate(page, "Suites")
    click(page, "Run all phrases (2)")
    expect(page.locator(".figures")).to_contain_text("of 1")


def test_phrasings_are_compared_as_text(site, page):
    open_page(site, page, "compare")
    fill(page, "Ways to ask", f"Change my seat\n{MARKUP}")
    choose(page, "They should reach", "PUT /bookings/{reference}/seat")
    click(page, "Compare")
    expect(page.locator(".table tr").nth(1)).to_contain_text("✓ 1")
    expect(page.locator(".st-key-heatmap .ytick text").nth(1)).to_contain_text(MARKUP[:25])
    expect(page.locator(".st-key-words .xtick text")).to_contain_text(["Change", "my", "seat"])
