# Installs, enrols, configures, starts and upgrades. See docs/deploy.md.
- name: Plan and build
  hosts: aggregators:nodes
  gather_facts: false
  tasks:
    - name: Check the inventory and build the wheel
      ansible.builtin.import_role: {name: common, tasks_from: build}

- name: Install
  hosts: aggregators:nodes
  gather_facts: false
  become: true
  roles: [common]

- name: Run the aggregators
  hosts: aggregators
  gather_facts: false
  become: true
  roles: [aggregator]

- name: Run the nodes
  hosts: nodes
  gather_facts: false
  become: true
  roles: [node]
