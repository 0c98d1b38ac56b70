# Takes `service`, which also names the user and the folders.
- name: Add the user {{ service }}
  ansible.builtin.user:
    name: "{{ service }}"
    system: true
    home: /var/lib/{{ service }}
    create_home: false
    shell: /usr/sbin/nologin

- name: Make the folders of {{ service }}
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    owner: "{{ item.owner }}"
    group: "{{ service }}"
    mode: "{{ item.mode }}"
  loop:
    - {path: "/etc/{{ service }}", owner: root, mode: "0750"}
    - {path: "/var/lib/{{ service }}", owner: "{{ service }}", mode: "0700"}
