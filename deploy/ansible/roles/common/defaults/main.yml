coview_checkout: "{{ (playbook_dir ~ '/../..') | realpath }}"
coview_python: /usr/bin/python3
coview_packages: "{{ ['python3-venv'] + (['libportaudio2'] if 'nodes' in group_names else []) }}"
coview_pip_options: []
coview_zones: {}
coview_aggregator_settings: {}
coview_node_settings: {}
