- name: Give each node its aggregator
  ansible.builtin.set_fact:
    coview_plan: "{{ hostvars | coview_plan(groups) }}"
  run_once: true

# Equal sources give an equal wheel, so its checksum tells whether a host is up to date.
- name: Build the wheel
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", -m, hatchling, build, -t, wheel, -d, dist/ansible, --clean]
    chdir: "{{ coview_checkout }}"
  delegate_to: localhost
  vars: {ansible_become: false}
  run_once: true
  changed_when: false
  check_mode: false

- name: Name the release
  ansible.builtin.set_fact:
    coview_wheel: "{{ wheel }}"
    coview_release: >-
      {{ lookup('file', coview_checkout ~ '/constraints.txt') | hash('sha256') }}
      {{ lookup('pipe', 'cksum < ' ~ wheel | quote) }}
  vars:
    wheel: "{{ query('fileglob', coview_checkout ~ '/dist/ansible/*.whl') | first }}"
  run_once: true
