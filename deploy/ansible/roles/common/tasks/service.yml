# Takes `service`, and its `settings` for the file named `settings_file`.
- name: Write the settings of {{ service }}
  ansible.builtin.copy:
    content: "# Written by Ansible.\n{{ settings | coview_toml }}"
    dest: /etc/{{ service }}/{{ settings_file }}
    owner: "{{ service }}"
    group: "{{ service }}"
    mode: "0600"
    # A bad setting is named, and the file in use stays as it is.
    validate: >-
      /opt/coview/bin/python -I -c "import pathlib, sys;
      from coview_shared import configure, program;
      program.run_program('settings', lambda: configure.configure(pathlib.Path(sys.argv[1])))" %s
  diff: false

- name: Install the unit {{ service }}
  ansible.builtin.copy:
    src: "{{ coview_checkout }}/deploy/systemd/{{ service }}.service"
    dest: /etc/systemd/system/
    mode: "0644"

# A handler is forgotten when the link drops in mid-run. This comparison is not.
- name: Compare the files of {{ service }} with those that it last started on
  ansible.builtin.shell: |
    find /opt/coview/release /etc/{{ service }} /etc/systemd/system/{{ service }}.service \
      -type f -exec sha256sum {} + | LC_ALL=C sort | sha256sum
    cat /var/lib/{{ service }}.started 2>/dev/null || echo never
  register: coview_files
  changed_when: false
  check_mode: false

- name: Start {{ service }}
  ansible.builtin.systemd_service:
    name: "{{ service }}.service"
    enabled: true
    daemon_reload: "{{ outdated }}"
    state: "{{ 'restarted' if outdated else 'started' }}"
  vars:
    outdated: "{{ coview_files.stdout_lines[0] != coview_files.stdout_lines[1] }}"

- name: Note the files of {{ service }}
  ansible.builtin.copy:
    content: "{{ coview_files.stdout_lines[0] }}\n"
    dest: /var/lib/{{ service }}.started
    mode: "0600"
  when: coview_files.stdout_lines[0] != coview_files.stdout_lines[1]
