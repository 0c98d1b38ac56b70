# Takes `node`, its part of the plan. A node is enrolled again unless the public half of its key,
# its name and its views are those that the aggregator has.
- name: Read the aggregator's record
  ansible.builtin.command: cat /var/lib/coview/nodes/{{ node.name | quote }}.json
  delegate_to: "{{ node.aggregator }}"
  register: coview_record
  changed_when: false
  failed_when: false
  check_mode: false

- name: Read the node's public key
  ansible.builtin.command:
    argv:
      - /opt/coview/bin/python
      - -Ic
      - >-
        import tomllib, zmq;
        file = tomllib.load(open('/etc/coview-node/enrolment.toml', 'rb'));
        print(zmq.curve_public(file['key']['secret'].encode()).decode())
  register: coview_public_key
  changed_when: false
  failed_when: false
  check_mode: false

- name: Give the node a new key
  vars:
    record: "{{ coview_record.stdout | default('{}', true) | from_json }}"
  when: >-
    not ansible_check_mode and
    [record.public_key | default(none), record.views | default([])] != [coview_public_key.stdout, node.views]
  block:
    - name: Enrol it on its aggregator
      ansible.builtin.shell: |
        set -e
        folder=$(runuser -u coview -- mktemp -d -p /var/lib/coview)
        trap 'rm -r "$folder"' EXIT
        runuser -u coview -- /opt/coview/bin/coview enroll {{ node.name | quote }} --replace \
          --address {{ node.address | quote }} --view {{ node.views | map('quote') | join(' --view ') }} \
          --home /var/lib/coview --out "$folder/file" >/dev/null
        cat "$folder/file"
      delegate_to: "{{ node.aggregator }}"
      register: coview_enrolment
      throttle: 1
      changed_when: true
      failed_when: false
      no_log: true

    - name: Say why it was not enrolled
      ansible.builtin.fail:
        msg: "{{ coview_enrolment.stderr }}"
      when: coview_enrolment.rc != 0

    - name: Store the key
      ansible.builtin.copy:
        content: "{{ coview_enrolment.stdout }}\n"
        dest: /etc/coview-node/enrolment.toml
        owner: coview-node
        group: coview-node
        mode: "0600"
      diff: false
      no_log: true
