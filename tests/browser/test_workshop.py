from playwright.sync_api import expect

from tests.browser.steps import ask, choose, click, fill, navigate, open_page, settle
from tests.support import CANCEL, MARKUP, PASSWORD, RETURNS, SEAT

MISS = "أريد إرجاع المنتج واستبداله"


def say(guest, phrase, verdict):
    guest.get_by_role("textbox").fill(phrase)
    guest.get_by_role("button", name="جرّب").click()
    expect(guest.locator(".said")).to_have_text(phrase)
    assert guest.evaluate("document.documentElement.scrollWidth") <= 390
    guest.get_by_role("button", name=verdict).click()
    expect(guest.get_by_role("status")).to_contain_text("شكرًا")


def test_a_host_and_three_guests(locked_site, new_page, tmp_path):
    host = new_page()
    host.goto(f"{locked_site.url}/workshop?lang=ar&agent=courier&workspace={locked_site.name}")
    host.get_by_label("كلمة مرور المالك").fill(PASSWORD)
    host.keyboard.press("Enter")
    click(host, "ورشة جديدة")
    fill(host, "الاسم", "ورشة الثلاثاء")
    click(host, "حفظ")
    link = host.locator(".invitation .link").inner_text()
    with host.context.expect_page() as opened:
        click(host, "اعرض اللوحة", "link")
    board = opened.value
    expect(board.locator(".invitation img")).to_be_visible()

    guests = [new_page(390, 844, locale="ar-SA") for _ in range(3)]
    for guest, phrase, verdict in zip(guests, ["أريد إلغاء الطلب", MISS, MARKUP], ["نعم", "لا", "لا"], strict=True):
        guest.goto(link)
        say(guest, phrase, verdict)
    expect(host.locator(".remark b bdi")).to_have_text([MARKUP, MISS, "أريد إلغاء الطلب"])
    expect(board.locator(".figure > b")).to_have_text(["3", "✓ 1", "× 2"])
    expect(board.locator(".remark")).to_have_count(0)
    click(host, "أخفِ")
    click(host, "اعرض المنتظرة (2)")
    expect(board.locator(".remark b bdi")).to_have_text([MISS, "أريد إلغاء الطلب"])

    click(host, "المقصود…")
    host.wait_for_timeout(2500)  # The dialog outlasts the list's refresh.
    choose(host, "يجب أن تصل إلى", "POST /rma")
    click(host, "حفظ")
    click(host, "حسّنها")
    fill(host, "الملخص", "إرجاع منتج أو استبداله")
    fill(host, "الوصف", RETURNS)
    click(host, "حفظ")
    navigate(host, "الورشة")
    click(host, "أعد تشغيل")
    expect(board.locator(".remark", has_text=MISS).locator(".reply > b")).to_have_text(["×", "✓"])

    click(host, "التقرير")
    with host.expect_download() as download:
        host.get_by_role("button", name="التقرير بالعربية").click()
    download.value.save_as(tmp_path / "report.html")
    report = new_page(offline=True)
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator(".rewording")).to_contain_text(RETURNS)
    host.keyboard.press("Escape")

    guests[0].goto(f"{locked_site.url}/library?workspace={locked_site.name}")
    expect(guests[0].locator("h1")).to_have_text("تسجيل الدخول")
    click(host, "أغلق الورشة")
    guests[1].reload()
    expect(guests[1].locator("h1")).to_contain_text("مغلقة")
    host.get_by_role("button", name="تسجيل الخروج").click()
    expect(host.get_by_label("password").or_(host.get_by_label("كلمة مرور"))).to_be_visible()


def test_the_presenter_judges_with_one_click(site, page):
    open_page(site, page, "present")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    ask(page, "Cancel my booking")
    click(page, "✓ Right")
    expect(page.get_by_text("What would a caller say?")).to_be_visible()
    ask(page, "not by the toilets please")
    choose(page, "It should reach", SEAT)
    settle(page)
    suite = next(
        own for own in site.workspace.suites.of(site.workspace.agents.named("airline").id) if own.name == "Saved tests"
    )
    assert [case.expected[0].key for case in site.workspace.cases.of(suite)] == [CANCEL, SEAT]
    click(page, "Leave")
    expect(page.get_by_test_id("stSidebar")).to_be_visible()
