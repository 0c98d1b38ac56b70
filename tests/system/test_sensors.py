from concurrent.futures import ThreadPoolExecutor

from coview.client import Client
from tests.support.media import film, tone, write_sound
from tests.support.processes import until
from tests.support.sensors import RtspCamera, SoundServer


def test_an_rtsp_camera_and_a_microphone(site, start, tmp_path, monkeypatch):
    camera = RtspCamera(tmp_path, start, film(tmp_path / "a.mp4", [None]))
    sound = SoundServer(tmp_path, start, monkeypatch)
    up = site.aggregator("up", f"cam={camera.address}", "mic=mic:MIC1")
    up.awaits("empty", cam="clean", mic="clean")
    beeps = {
        name: write_sound(tmp_path / f"{name}.wav", tone(hertz, 0.3))
        for name, hertz in (("low", 300), ("high", 2000))
    }

    def heard(name):
        up.awaits("empty")
        since = len(up.lines)
        sound.play(beeps[name])
        return until(lambda: [r for r in up.results(since=since) if r["label"] != "empty"])[0][
            "label"
        ]

    with ThreadPoolExecutor(1) as teaching:
        for name in beeps:
            up.awaits("empty", mic="clean")
            lesson = teaching.submit(Client(site.url).teach, name, seconds=3)
            up.awaits(mic="clean")  # by the next tick, the lesson has begun
            sound.play(beeps[name])
            assert lesson.result().views == ["mic"]
    assert [heard(name) for name in beeps] == list(beeps)
