# Each aggregator lists its zones. A node goes to the one that has the zones of its views.
all:
  vars:
    ansible_pipelining: true # fewer round trips, for poor Wi-Fi

aggregators:
  hosts:
    workshop.example:
      coview_zones:
        bench: {kind: objects}
    house.example:
      coview_zones:
        gate: {kind: states, rate: 1}
      coview_aggregator_settings:
        mqtt:
          host: broker.example
          username: coview
          password: "{{ vault_mqtt_password }}"

nodes:
  hosts:
    pi-1.example:
      coview_views:
        above: {source: "picam:0", zone: bench}
        mic: {source: "mic:USB", zone: bench}
    pi-2.example:
      coview_views:
        # The model is copied from beside this file.
        side: {source: "camera:0", zone: bench, model: models/net.onnx}
    # A server can be the node for network cameras.
    house.example:
      coview_views:
        yard:
          source: "rtsp://viewer:{{ vault_yard_password | urlencode }}@camera.example/stream"
          zone: gate
