import pytest

from coview_shared.configure import configure
from coview_shared.errors import InputError
from tests.support.processes import coview


def test_the_environment_lies_between_the_file_and_the_command_line(tmp_path):
    file = tmp_path / "site.toml"
    file.write_text('[mqtt]\nport = 1\n[views.Front-door]\nzone = "Back-yard"\nrate = 1\n')
    environment = {
        "COVIEW_MQTT_PASSWORD": '"[not toml',
        "COVIEW_MQTT_PORT": "2",
        "COVIEW_VIEWS_FRONT_DOOR_SOURCE": "rtsp://me:secret@camera/a",
        "COVIEW_VIEWS_FRONT_DOOR_RATE": "2",
        "COVIEW_VIEWS_NEW_ONE_MODEL_SIZE": "64",
        "COVIEW_VIEWS_NEW_ONE_SOURCE": "camera:1",
        "COVIEW_VIEWS_LEFT_ROI": "0,0,0.5,1",
        "COVIEW_ZONES_BACK_YARD_KIND": "states",
        "COVIEW_EVERY_ZONE_HOLD": "3",
        "COVIEW_HOME": "elsewhere",
        "COVIEW_DATA": "not a setting",
        "COVIEW_SERVICE_PORT": "nor this",
    }
    settings = configure(file, ["Left=camera:0"], ["Front-door.rate=3"], environment=environment)
    door, yard = settings.views["Front-door"], settings.zone("Back-yard")
    assert (settings.mqtt.password, settings.mqtt.port) == ('"[not toml', 2)
    assert (door.source, door.rate) == ("rtsp://me:secret@camera/a", 3)
    assert (settings.views["new_one"].model_size, settings.views["Left"].roi[2]) == (64, 0.5)
    assert (yard.kind, yard.hold) == ("states", 3)


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("COVIEW_MQTT_PASWORD", "Did you mean COVIEW_MQTT_PASSWORD"),
        ("COVIEW_MQT_PASSWORD", "Did you mean COVIEW_MQTT_PASSWORD"),
        ("COVIEW_NODE_HUB", "no such setting"),
        ("COVIEW_VIEWS_DOOR_SORCE", "Did you mean COVIEW_VIEWS_DOOR_SOURCE"),
        ("COVIEW_VIEW_DOOR_SOURCE", "Did you mean COVIEW_VIEWS_DOOR_SOURCE"),
        ("COVIEW_VIEWS_CAN_DESCRIPTOR", "no view is named 'can'. Did you mean 'cam'"),
        ("COVIEW_VIEWS_CAM_RATE", "valid number"),
        ("COVIEW_AGGREGATOR_HTTP_PORT", "valid integer"),
    ],
)
def test_a_bad_variable_is_named_and_its_value_is_not(variable, cause):
    with pytest.raises(InputError, match=f"^{variable}: .*{cause}") as error:
        configure(sources=["cam=camera:0"], environment={variable: "secret"})
    assert "secret" not in str(error.value)


def test_a_view_without_a_source_is_told_where_to_get_one(tmp_path):
    (tmp_path / "site.toml").write_text("[views.door]\nrate = 1\n")
    with pytest.raises(InputError, match=r"site\.toml: views\.door.*COVIEW_VIEWS_DOOR_SOURCE"):
        configure(tmp_path / "site.toml")


@pytest.mark.parametrize("words", ["coview serve", "coview up a=camera:0", "coview-node run"])
def test_live_commands_read_it(words, monkeypatch):
    monkeypatch.setenv("COVIEW_MQTT_PORT", "none")
    program, *rest = words.split()
    assert "COVIEW_MQTT_PORT" in coview(*rest, program=program, status=2).stderr
