import os
import struct

from coview_node import devices
from tests.support import rpicam_vid
from tests.support.processes import coview
from tests.support.sensors import SoundServer


def test_it_lists_a_microphone_and_a_pi_camera_as_sources(tmp_path, start, monkeypatch):
    SoundServer(tmp_path, start, monkeypatch)
    rpicam_vid.install(tmp_path / "bin", b"")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    lines = coview("devices", program="coview-node").stdout.splitlines()
    assert {"picam:0", "mic:mic1"} <= {line.split()[0] for line in lines}


def test_only_devices_that_give_pictures_are_listed_and_by_a_lasting_name(tmp_path, monkeypatch):
    for number, driver, abilities in [(0, b"unicam", 1), (2, b"uvc", 1), (3, b"uvc", 1 << 23)]:
        answer = struct.pack("=16s32s32sIII12x", driver, b"Webcam", b"", 0, 0, abilities)
        (tmp_path / f"video{number}").write_bytes(answer)
    (link := tmp_path / "v4l/by-id/usb-Webcam").parent.mkdir(parents=True)
    link.symlink_to("../../video2")
    monkeypatch.setattr("fcntl.ioctl", lambda file, _, room: os.read(file, len(room)))
    assert devices.plugged_cameras(tmp_path) == [(f"camera:{link}", "Webcam (video2)")]


def test_a_device_that_cannot_be_asked_is_reported(tmp_path, caplog):
    (tmp_path / "video0").touch()
    assert devices.plugged_cameras(tmp_path) == []
    assert "video0" in caplog.text
