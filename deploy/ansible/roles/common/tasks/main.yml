- name: Look for the system's packages
  ansible.builtin.command:
    argv: "{{ ['dpkg-query', '--show', '--showformat=${db:Status-Status}\n'] + coview_packages }}"
  register: coview_present
  when: coview_packages | length > 0
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install the system's packages
  ansible.builtin.apt:
    name: "{{ coview_packages }}"
    update_cache: true
    install_recommends: false
  when: coview_present.stdout_lines | default([]) != ['installed'] * coview_packages | length

- name: Read the installed release
  ansible.builtin.command: cat /opt/coview/release
  register: coview_installed
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install or upgrade Coview
  when: coview_installed.stdout != coview_release
  block:
    - name: Copy the wheel and its pins
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: /opt/coview/source/
        mode: "0644"
        directory_mode: "0755"
      loop: ["{{ coview_wheel }}", "{{ coview_checkout }}/constraints.txt"]

    # The second pip replaces code that changed under one version number. The release is noted
    # last, so that an install that was cut short is done again.
    - name: Install the wheel
      ansible.builtin.shell: |
        set -e
        umask 022
        cd /opt/coview
        rm -f release
        test -x bin/pip || {{ coview_python | quote }} -m venv .
        wheel=source/{{ coview_wheel | basename | quote }}
        bin/pip install -q --no-cache-dir --only-binary=:all: -c source/constraints.txt \
          {{ coview_pip_options | map('quote') | join(' ') }} "$wheel"
        bin/pip install -q --no-index --no-deps --force-reinstall "$wheel"
        echo {{ coview_release | quote }} > release
      changed_when: true
