"""The console in a real browser, on real nodes."""

import re
import resource
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from coview import Client
from tests.support.folders import frames
from tests.support.media import film, write_spans
from tests.support.processes import command, need, until

MARKUP = '<img src=x onerror="alert(1)"><b>茶&amp;'
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """As narrow as a phone. A script's error, or a breach of the content policy, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 390, "height": 844}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said))
        yield page
    assert not faults


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def visit(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not page.locator("b, img[src=x]").count()
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()


def drag(page, target, start, end):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    for (x, y), action in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        action()


@pytest.mark.slow
def test_from_no_sensors_to_a_corrected_answer_and_through_every_page(site, stage, page):
    aggregator = site.aggregator("serve")
    until(lambda: aggregator.said)
    client, notice = Client(site.url), page.locator("#notices")
    card = page.get_by_role("region", name="Answer")
    answer = card.get_by_role("status")

    def show(thing, label):
        stage.thing = None
        expect(answer).to_have_text("empty")
        stage.thing = thing
        expect(answer).to_have_text(label)

    def linger():
        since = aggregator.awaits()["time"]
        until(lambda: aggregator.results()[-1]["time"] > since + 1.2)

    def lessons():
        return {row.label: row.lessons for row in client.classes()}

    page.goto(site.url)
    expect(page.get_by_role("heading", name="No sensors yet")).to_be_visible()
    page.get_by_role("button", name="Objects").click()
    expect(page.get_by_text("coview enroll NAME")).to_be_visible()
    site.node(stage.source("left"), stage.source("right"), "--set=node.previews=true")
    aggregator.awaits("empty", left="clean", right="clean")
    press(page, "It is empty now")
    expect(notice).to_contain_text("Learnt the empty scene")
    client.record()

    hold = page.get_by_role("button", name="Hold to teach")
    show("disc", "Not sure")
    page.get_by_role("textbox", name="Label").fill(MARKUP)
    hold.click(delay=700)
    expect(answer).to_have_text(MARKUP)
    expect(notice).to_contain_text(MARKUP)
    show("box", "Not sure")
    page.get_by_role("textbox", name="Label").fill("box")
    hold.press("Space", delay=700)
    expect(answer).to_have_text("box")
    show("disc", MARKUP)
    press(page, "It is right")

    left = page.get_by_role("article", name="View left")
    left.scroll_into_view_if_needed()
    expect(left.get_by_text("focus")).to_be_visible()
    stage.instead["left"] = "dark"
    expect(left).to_contain_text("Occluded")
    expect(page.locator(".track .occluded")).to_have_count(1)
    expect(answer).to_have_text(MARKUP)
    stage.instead.clear()

    # A box of another shape is not known, until one press says what it is.
    show("wedge", "Not sure")
    linger()
    press(card, "box")
    expect(answer).to_have_text("box")
    assert lessons() == {MARKUP: 1, "box": 2}
    press(notice, "Undo")
    expect(notice).to_contain_text("Undid teaching box")
    show("wedge", "Not sure")
    linger()
    stage.thing = None

    visit(page, "Doubts")
    press(page.get_by_role("article").first, "New label")
    page.get_by_role("textbox", name="Label").fill("empty")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("has no examples")
    page.get_by_role("textbox", name="Label").fill("wedge")
    press(page, "Save")
    expect(notice).to_contain_text("Labelled as")

    visit(page, "Recordings")
    press(page, "Stop recording")
    expect(notice).to_contain_text("Stopped")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert "onerror" in download.value.path().read_text(encoding="utf-8")
    page.get_by_role("link", name="Open").click()
    expect(page.locator(".run.unsure").first).to_be_attached()
    wedge = max(page.locator(".run.unsure").all()[-2:], key=lambda bar: bar.bounding_box()["width"])
    drag(page, wedge, (0.1, 0.5), (0.9, 0.5))
    press(page, "Label this span")
    press(page.get_by_role("dialog"), "wedge")
    press(page, "Teach")
    expect(notice).to_contain_text("Taught")

    visit(page, "Classes")
    expect(page.get_by_role("article", name="wedge")).to_contain_text(re.compile(r"\d+% right"))
    press(page.get_by_role("article", name=MARKUP), "Rename")
    page.get_by_role("textbox", name="Label").fill("disc")
    press(page, "Save")
    expect(page.get_by_role("article", name="disc").get_by_role("img").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    press(page.get_by_role("article", name="wedge"), "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("article")).to_have_count(2)
    page.locator("input[accept]").set_input_files(download.value.path())
    expect(page.get_by_role("article")).to_have_count(3)
    assert lessons() == {"box": 1, "disc": 1, "wedge": 2}

    disc = page.get_by_role("article", name="disc")
    press(disc, "Ignore")
    expect(disc).to_contain_text("ignored")
    assert [row.label for row in client.classes() if row.ignored] == ["disc"]

    visit(page, "Live")
    expect(page.get_by_role("region", name="Today")).to_contain_text(re.compile(r": \d+ visit"))
    press(page, "Draw the region of left")
    drag(page, page.locator(".drawing"), (0.25, 0.25), (0.75, 0.75))
    press(page, "Save region")
    expect(page.get_by_role("dialog")).to_contain_text("This retires")
    assert client.status().zones[0].views[0].roi == (0, 0, 1, 1)
    press(page, "Retire and save")
    expect(notice).to_contain_text("teach the empty scene again")
    until(lambda: client.status().zones[0].views[0].roi == (0.25, 0.25, 0.5, 0.5))

    visit(page, "Fleet")
    expect(left).to_contain_text("taught with other settings")
    visit(page, "Live")
    aggregator.end(signal.SIGINT)
    expect(page.locator("#alerts")).to_contain_text("Connection lost")
    expect(card).to_contain_text("Out of date")


@pytest.mark.slow
def test_a_folder_is_tested_and_taught_and_the_zone_is_advised(site, stage, page, tmp_path):
    up = site.aggregator("up", stage.source("cam"))
    folder = frames(tmp_path / "train", count=5, seed=len("cam"))
    (folder / "wedge").rename(folder / MARKUP)
    (folder / "disc/4.jpg").rename(folder / "box/9.jpg")
    (folder / "cover.jpg").write_bytes((folder / "box/0.jpg").read_bytes())
    up.awaits("empty")
    page.goto(f"{site.url}/#classes")

    def outcome(name, chosen=None):
        if chosen:
            with page.expect_file_chooser() as chooser:
                press(page, name)
            chooser.value.set_files(chosen)
        return page.get_by_role("region", name=name)

    press(page, "Get advice")
    expect(outcome("Advice")).to_contain_text("Teach it first")
    expect(outcome("Test a folder", folder)).to_contain_text("of 15 held-out files")
    expect(outcome("Test a folder")).to_contain_text("box/9.jpg")
    expect(outcome("Teach a folder", folder / "disc")).to_contain_text("Taught 1 class: 4 examples")
    expect(outcome("Teach a folder", folder)).to_contain_text("Taught 2 classes: 11 examples")
    expect(outcome("Teach a folder")).to_contain_text("cover.jpg: passed over")
    expect(page.get_by_role("article", name=MARKUP)).to_be_visible()
    for thing, label in (("disc", "disc"), ("wedge", MARKUP), ("disc", "disc")):
        site.teach(stage, up, thing, label)
    press(page, "Get advice")
    expect(outcome("Advice")).to_contain_text("--set cam.descriptor=words")
    expect(outcome("Advice")).to_contain_text("The ranking uses the 3 of")
    visit(page, "Live")


def test_the_token_comes_from_the_address_or_is_asked_for(site, page):
    aggregator = site.aggregator("serve", "--set=aggregator.http_names=coview.example")
    until(lambda: aggregator.said)
    token = (site.home / "token").read_text().strip()
    page.goto(f"{site.url}/#token={token}")
    expect(page.get_by_text("No sensors yet")).to_be_visible()
    assert token not in page.url

    page.context.clear_cookies()
    page.get_by_role("textbox", name="Token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("dialog")).to_contain_text("not this aggregator's token")
    page.get_by_role("textbox", name="Token").fill(token)
    press(page, "Sign in")
    page.get_by_role("button", name="States").click()
    expect(page.locator("#notices")).to_contain_text("answers states")


def test_a_paused_recording_can_be_stopped(site, page):
    aggregator = site.aggregator("serve")
    until(lambda: aggregator.said)
    client = Client(site.url)
    page.goto(f"{site.url}/#recordings")
    press(page, "Start recording")
    expect(page.get_by_text("Recording now")).to_be_visible()

    # Nothing more can be written, as on a full disk.
    resource.prlimit(aggregator.pid, resource.RLIMIT_FSIZE, (1, 1))
    expect(page.locator("#alerts")).to_contain_text("recording")
    expect(page.get_by_text("Recording now")).to_have_count(0)
    press(page, "Stop recording")
    expect(page.get_by_role("button", name="Start recording")).to_be_visible()
    assert (client.status().recording, client.status().problems) == (False, [])


def test_a_replay_can_be_watched_but_not_taught(start, tmp_path, page):
    video = film(tmp_path / "a.mp4", [None, *["disc"] * 30])
    labels = write_spans(tmp_path / "l.csv", [(1, 1.5, "disc")])
    replay = start(command("coview", "replay", f"cam={video}", "--labels", labels, "--speed", 1))
    page.goto(until(lambda: [line for line in replay.said if "console" in line])[0].split()[-1])
    expect(page.get_by_role("region", name="Answer").get_by_role("status")).to_have_text("disc")
    expect(page.get_by_role("button")).to_have_count(0)
    visit(page, "Classes")
    expect(page.get_by_role("article", name="disc")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
