"""The Classes page says what is so."""

import pytest
from playwright.sync_api import expect

from tests.support.console import SCREENS
from tests.support.processes import until

pytestmark = pytest.mark.slow

LONG = "the small red plate from the second shelf of the kitchen cupboard, number "


def test_accuracy_counts_refusals_and_the_page_follows_every_edit(bench, console):
    bench.start()
    first, second = (bench.teach(thing, "posed") for thing in ("disc", "wedge"))
    boxes = [bench.teach("box").examples for _ in range(2)]
    console.open("classes")
    expect(console.card("box")).to_contain_text("not measured. It needs a lesson in another")
    expect(console.card("posed")).to_contain_text("0% rightLikely 0 to 78%")
    expect(console.card("posed")).to_contain_text("Not sure: 100%")
    console.audit()
    for lesson, thing in ((first, "disc"), (second, "wedge")):
        change = bench.client.forget(lesson=lesson.lesson).change
        bench.show(None)
        assert bench.show(thing, 1)["label"] is None
        bench.client.undo(change=change)

    for examples, label, size in ((boxes[0], "posed", 3), (first.examples, "box", 2)):
        bench.client.rename(None, label, examples=examples)
        expect(console.card("posed")).to_contain_text(f"{size} examples")

    bench.client.rename("box", f"{LONG}1")
    bench.client.rename("posed", f"{LONG}2")
    bench.client.teach(blocked="cam", seconds=0.3)
    expect(console.card("cam blocked")).to_contain_text("It is not a class")
    expect(console.button("Rename", console.card("cam blocked"))).to_have_count(0)
    with pytest.raises(ValueError, match="cannot be a class"):
        bench.client.rename("cam blocked", "hand")
    console.press("Rename", console.card(f"{LONG}1"))
    console.type_label(" ", "Save")
    expect(console.dialog.get_by_role("alert")).to_have_text(
        "A label needs 1 to 100 characters, not 0"
    )
    console.type_label("not  Sure", "Save")
    expect(console.dialog.get_by_role("alert")).to_contain_text("how no answer is shown")
    console.check_layout()
    names = console.dialog.locator(".chip bdi")
    expect(names).to_have_text([f"{LONG}1", f"{LONG}2"])
    assert names.evaluate_all("all => all.every(name => name.scrollWidth <= name.clientWidth + 1)")


def test_many_classes_and_changes_hide_nothing_that_matters(bench, console):
    bench.start().teach("disc", "class a")
    for letter in "abcdefghijklm":
        bench.client.teach(f"class {letter}", seconds=1, past=True)
    bench.client.teach("the newest", seconds=1, past=True)
    bench.show(None, 0.7)
    bench.visit("wedge")
    console.open("visits")
    expect(console.button("the newest", console.page.get_by_role("article").first)).to_be_visible()

    console.page.set_viewport_size(SCREENS["phone"])
    console.go("Live")
    teach = console.region("Teach")
    expect(console.button("the newest", teach)).to_be_visible()
    console.press("More…", teach)
    expect(teach.locator(".chip")).to_have_count(14)
    console.button("Hold to teach").scroll_into_view_if_needed()
    for part in (teach.get_by_role("img"), teach.locator(".chip").last):
        expect(part).to_be_in_viewport(ratio=1)
    console.audit()

    bench.client.rename("class a", "plate")
    console.press("Undo…")
    console.use(console.dialog.get_by_role("button", name="Undo teaching class a").last)
    expect(console.dialog.get_by_text("examples have since changed")).to_be_in_viewport(ratio=0.9)
    console.audit()


def test_an_import_says_what_the_zone_can_use(bench, console, tmp_path):
    bench.start("--kind=gate=states", cam="bench", shelf="shed", post="gate").teach("disc")
    (file := tmp_path / "bench.coview").write_bytes(bench.client.export_examples("bench"))
    (empty := tmp_path / "empty.coview").touch()
    with (huge := tmp_path / "huge.coview").open("wb") as out:
        out.truncate(65 * 2**20)
    console.open("classes?zone=bench")
    export = console.page.get_by_role("link", name="Export")
    named = "async link => (await fetch(link.href)).headers.get('Content-Disposition')"
    assert export.evaluate(named) == 'attachment; filename="bench.coview"'
    for chosen, said in (
        (empty, "empty.coview cannot be imported: the file is empty"),
        (huge, "huge.coview has 65 MB, and an export has at most 64 MB"),
        (file, "No example is new: bench has them all already"),
    ):
        console.choose_files(chosen)
        expect(console.notice).to_contain_text(said)

    console.open("classes?zone=gate")
    console.choose_files(file)
    expect(console.dialog).to_contain_text("taught in a zone of objects, and this one is of states")
    expect(console.button("Import", console.dialog)).to_have_count(0)

    console.open("classes?zone=shed")
    console.choose_files(file)
    expect(console.dialog).to_contain_text("The file has 1 example. As it is, shed can use none")
    expect(taker := console.dialog.get_by_role("combobox")).to_have_value("shelf")
    taker.select_option(label="No view")
    console.press("Import", console.dialog)
    expect(console.dialog.get_by_role("alert")).to_contain_text("Choose a view")
    taker.select_option("shelf")
    console.audit()
    console.press("Import", console.dialog)
    expect(console.notice).to_contain_text("shed: Imported 1 example.")
    until(lambda: bench.up.results("shed")[-1]["label"] == "disc")
    console.press("Undo", console.notice)
    expect(console.notice).to_contain_text("Undid importing disc")

    # A program is not refused, but is told.
    assert bench.client.import_examples(file.read_bytes(), "shed").left_out == 1
    expect(console.card("disc")).to_contain_text("No view can use 1 example made")
    console.go("Live")
    expect(console.region("Answer")).to_contain_text("views that this zone does not have")
    assert [view.name for view in bench.client.status().zones[2].views] == ["shelf"]
