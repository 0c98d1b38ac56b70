"""Each press does what it names, once, and can be taken back whole."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.processes import until

pytestmark = pytest.mark.slow


def test_the_zone_is_in_the_address_and_an_undo_keeps_to_its_own_change(bench, console):
    bench.start(cam="bench", shelf="shed").teach("disc")
    console.open("classes")
    expect(console.page).to_have_url(f"{console.link.url}/#classes?zone=bench")
    console.press("Delete", console.card("disc"))
    expect(console.dialog).to_contain_text("from bench?")
    expect(console.dialog).to_contain_text("This deletes 1 example")
    console.press("Delete", console.dialog)
    expect(console.notice).to_contain_text("bench: Deleted 1 example")
    bench.client.teach("rake", "shed", seconds=0.3)
    console.press_twice("Undo", console.notice)
    expect(console.notice).to_contain_text("bench: Undid forgetting disc")
    expect(console.card("disc")).to_be_visible()
    assert (bench.lessons(), bench.lessons("shed")) == ({"disc": 1}, {"rake": 1})

    console.go("shed", among="Zones")
    expect(console.card("rake")).to_be_visible()
    console.press("Undo…")
    console.press_twice("Undo teaching rake in shed")
    expect(console.button("Redo teaching rake in shed")).to_be_visible()
    console.audit()
    assert (bench.lessons(), bench.lessons("shed")) == ({"disc": 1}, {})
    console.press("Close", console.dialog)
    console.page.evaluate("history.back()")
    expect(console.card("disc")).to_be_visible()
    console.open("classes?zone=barn")
    expect(console.page.get_by_role("heading", level=1)).to_contain_text("No zone is named")


def test_a_lesson_is_deleted_once_and_an_example_returns_to_its_lesson(bench, console):
    bench.start().show("disc")
    with ThreadPoolExecutor() as pool:
        lesson = pool.submit(bench.client.teach, "mixed", seconds=3.6)
        for thing in ("disc", "box", "wedge"):
            bench.show(thing, 1.1)
    for thing in ("disc", "box"):
        bench.teach(thing, "mixed")
    before = bench.client.examples()
    first, *others = lesson.result().examples
    assert others
    console.open("classes")
    card = console.card("mixed")
    console.unfold("Lessons and examples", card)
    console.tick(card.get_by_role("checkbox", name=f"Example {first}", exact=True))
    console.press("Delete 1 example", card)
    expect(card).to_contain_text(f"{len(before) - 1} examples in 3 lessons")
    console.press("Undo", console.notice)
    expect(card).to_contain_text(f"{len(before)} examples in 3 lessons")
    assert bench.client.examples() == before

    console.press_twice("Delete lesson", card.get_by_role("listitem").first)
    expect(card.get_by_role("listitem")).to_have_count(2)
    expect(card.get_by_role("listitem").first).to_be_focused()
    assert bench.lessons() == {"mixed": 2}


def test_a_doubt_is_answered_once_and_comes_back(bench, console):
    bench.start().teach("disc")
    bench.show(None)
    for thing in ("box", "wedge"):
        bench.visit(thing)
    until(lambda: len(bench.client.doubts()) == 2)
    console.open("doubts")
    cards = console.page.get_by_role("article")
    expect(cards).to_have_count(2)
    console.audit()
    for answer, said in (("Dismiss", "Dismissed"), ("This was fine", "Labelled")):
        console.press_twice(answer, cards.first)
        expect(console.notice).to_contain_text(f"{said} the doubt from")
        expect(cards).not_to_have_count(2)
        assert len([c for c in bench.client.changes() if not c.undone]) == 2
        console.press("Undo", console.notice)
        expect(cards).to_have_count(2)
        expect(cards.get_by_role("img")).to_have_count(2)

    # A lesson from elsewhere settles one, and its undoing brings that back too.
    change = bench.teach("box").change
    bench.show(None)
    expect(cards).to_have_count(1)
    bench.client.undo(change=change)
    expect(cards).to_have_count(2)
    bench.client.rename("disc", "plate")
    expect(cards.get_by_role("heading").first).to_contain_text("plate")
