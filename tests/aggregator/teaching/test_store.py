import sqlite3

import pytest

from coview.teaching.home import HomeInUse, HomeLock
from coview.teaching.listing import Listing
from coview.teaching.store import Store
from coview.teaching.zones import StoredZones
from coview.types.requests import ForgetView, Rename, Selection
from coview_shared.errors import InputError
from tests.support.editing import editor_of, example
from tests.support.rig import view_info

ODD = "x'); DROP TABLE examples; -- [bold]茶"


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "störe #1?.sqlite")
    store.add(
        "default", [[example("mug")] * 2, [example(ODD)], [example("mug")]], [view_info("cam")]
    )
    yield store
    store.close()


def sizes(store):
    return {row.label: (row.lessons, row.examples) for row in Listing(StoredZones(store)).classes()}


def test_what_was_added_is_there_for_the_next_process(store):
    restored = Store(store.path, read_only=True).restore("default")
    assert restored.views == (view_info("cam"),)
    assert restored.examples[2] == example(ODD).model_copy(update={"id": 3, "lesson": 2})


def test_rename_merge_and_forget(store):
    editor = editor_of(store)
    assert sizes(store) == {"mug": (2, 3), ODD: (1, 1)}
    editor.rename(Rename(lesson=3, to=ODD))
    editor.forget(Selection(examples=[1]))
    assert sizes(store) == {"mug": (1, 1), ODD: (2, 2)}
    editor.forget(Selection(label=ODD))
    editor.forget_view(ForgetView(view="cam"))
    assert sizes(store) == {"mug": (1, 1)}
    assert store.add("default", [[example("new")]], [])[0].id == 5  # never reused


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (Selection(label="mugs"), "Did you mean 'mug'"),
        (Selection(examples=[1, 9]), "no example 9"),
        (Selection(lesson=9), "no lesson 9"),
        (Selection(label="mug", zone="shed"), "no zone is named 'shed'"),
    ],
)
def test_a_wrong_selection_changes_nothing(store, request_, cause):
    with pytest.raises(InputError, match=cause):
        editor_of(store).forget(request_)
    assert len(store.examples("default")) == 4


def test_a_class_in_two_zones_needs_the_zone(store):
    store.add("shed", [[example("mug")]], [])
    with pytest.raises(InputError, match="--zone"):
        editor_of(store).forget(Selection(label="mug"))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 99", "got 99"), ("PRAGMA application_id = 1", "not a file of Coview")],
)
def test_a_foreign_or_newer_file_is_refused_untouched(store, statement, cause):
    sqlite3.connect(store.path).executescript(statement)
    before = store.path.read_bytes()
    with pytest.raises(InputError, match=cause):
        Store(store.path)
    assert store.path.read_bytes() == before


def test_a_home_has_one_owner_at_a_time(tmp_path):
    with HomeLock(tmp_path) as lock:
        lock.announce("http://127.0.0.1:1")
        with pytest.raises(HomeInUse) as refusal:
            HomeLock(tmp_path)
        assert refusal.value.url == "http://127.0.0.1:1"
    with HomeLock(tmp_path):
        assert not (tmp_path / "aggregator.lock").read_text()
