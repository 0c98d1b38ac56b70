import pytest

from coview_shared.configure import configure
from coview_shared.errors import InputError


def test_the_command_line_is_laid_over_the_file(tmp_path):
    file = tmp_path / "site.toml"
    file.write_text(
        "\ufeff[every_zone]\nrate = 2\n[zones.gate]\nhold = 3\n"
        '[views.cam]\nsource = "a.mp4"\nrotation = 90\n'
    )
    changes = ["cam.roi=0,0,0.5,1", "mic.zone=7", "zones.gate.deadline=0.5", "cam.rotation=-90"]
    settings = configure(file, ["mic=mic:USB = 1"], changes, ["gate=states"])
    cam, gate = settings.views["cam"], settings.zone("gate")
    assert (cam.source, cam.roi, cam.rotation) == (str(tmp_path / "a.mp4"), (0, 0, 0.5, 1), 270)
    assert (settings.views["mic"].source, settings.views["mic"].zone) == ("mic:USB = 1", "7")
    assert (gate.kind, gate.rate, gate.hold, gate.deadline) == ("states", 2, 3, 0.5)
    assert (settings.zone("other").kind, settings.zone("other").rate) == ("objects", 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("cam.rotaton=90", "views.cam.rotaton: no such setting. Did you mean 'rotation'"),
        ("can.rate=1", "no view is named 'can'. Did you mean 'cam'"),
        ("cam.roi=[10,10,200,100]", "views.cam.roi: .*shares of the picture"),
        ("cam.rotation=45", "90, 180 or 270"),
        ("cam.focus=Frame", "'frame'.*, not 'Frame'"),
        ("cam.rate=nan", "views.cam.rate"),
        ("cam.zone=../x", "is not a name"),
        ("cam", "expected VIEW.KEY=VALUE"),
        ("cam.roi=[1,", "not a TOML value"),
        ("node.aggregator=a:b:c", "HOST:PORT"),
    ],
)
def test_a_bad_setting_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        configure(sources=["cam=camera:0"], changes=[change])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[view.cam]\n", r"site\.toml: view: .*'views'"),
        ("a = = 1", "line 1"),
        ("views = 3", "views: "),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, cause):
    (tmp_path / "site.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        configure(tmp_path / "site.toml")


def test_a_view_may_be_named_node():
    settings = configure(sources=["node=camera:0"], changes=["node.rate=2", "node.aggregator=hub"])
    assert (settings.views["node"].rate, settings.node.aggregator) == (2, "hub:7410")


def test_a_source_without_a_name_does_not_show_its_password():
    with pytest.raises(InputError, match="NAME=SOURCE") as error:
        configure(sources=["rtsp://me:secret@camera/a?b=c"])
    assert "secret" not in str(error.value)
