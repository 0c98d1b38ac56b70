- name: Prepare the account
  ansible.builtin.import_role: {name: common, tasks_from: account}
  vars: {service: coview-node}

- name: Enrol
  ansible.builtin.import_tasks: enrol.yml
  vars:
    node: "{{ coview_plan[inventory_hostname] }}"

- name: Make folders for the model files
  ansible.builtin.file:
    path: /etc/coview-node/{{ item }}
    state: directory
    mode: "0755"
  loop: "{{ coview_plan[inventory_hostname].files | map('dirname') | select | unique }}"

- name: Copy the model files
  ansible.builtin.copy:
    src: "{{ inventory_dir }}/{{ item }}"
    dest: /etc/coview-node/{{ item }}
    mode: "0644"
  loop: "{{ coview_plan[inventory_hostname].files }}"
  diff: false

- name: Configure and start
  ansible.builtin.import_role: {name: common, tasks_from: service}
  vars:
    service: coview-node
    settings_file: node.toml
    node: "{{ coview_plan[inventory_hostname] }}"
    settings: >-
      {{ {'node': {'enrolment': '/etc/coview-node/enrolment.toml', 'aggregator': node.address},
          'every_zone': hostvars[node.aggregator].coview_aggregator_settings.every_zone | default({}),
          'zones': node.zones,
          'views': coview_views}
         | combine(coview_node_settings, recursive=true) }}
