- name: Prepare the account
  ansible.builtin.import_role: {name: common, tasks_from: account}
  vars: {service: coview}

- name: Configure and start
  ansible.builtin.import_role: {name: common, tasks_from: service}
  vars:
    service: coview
    settings_file: aggregator.toml
    settings: >-
      {{ {'aggregator': {'host': '0.0.0.0', 'keys': true}, 'zones': coview_zones}
         | combine(coview_aggregator_settings, recursive=true) }}

- name: List the enrolled nodes
  ansible.builtin.command: runuser -u coview -- /opt/coview/bin/coview nodes --json --home /var/lib/coview
  register: coview_enrolled
  changed_when: false

# Before any node enrols, so that a view can pass from one node to another. Nodes outside
# --limit are left alone, since this run would not enrol them again.
- name: Revoke nodes that have moved, or have other views
  ansible.builtin.command: >-
    runuser -u coview -- /opt/coview/bin/coview revoke {{ item | quote }} --home /var/lib/coview
  loop: "{{ coview_enrolled.stdout | default('[]', true) | from_json | coview_stale(reached, inventory_hostname) }}"
  vars:
    reached: >-
      {{ coview_plan | dict2items
         | selectattr('key', 'in', query('inventory_hostnames', ansible_limit | default('all')))
         | items2dict }}
  changed_when: true
