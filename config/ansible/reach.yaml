# Checks that the nodes reach each other under the settings in force, and names those that do not. It changes nothing.
#
#   ansible-playbook -i INVENTORY --become reach.yaml
- name: Find the nodes that answer
  hosts: "{{ targets }}"
  <<: &every_play
    gather_facts: false
    ignore_unreachable: true
    vars_files: vars.yaml
    module_defaults:
      belfry: "{{ service }}"
  tasks:
    - name: Ask each node's service
      belfry:
        step: status
      register: answer
      failed_when: false

    - ansible.builtin.import_tasks: tasks/set-aside.yaml
      vars:
        cause: "{{ answer | belfry_problem }}"
        away: true

- name: Have them meet
  hosts: "{{ answering_targets }}"
  <<: *every_play
  vars:
    meetings: []
  tasks:
    - name: Meet a neighbour, and then the largest groups
      ansible.builtin.include_tasks: tasks/round.yaml
      loop: [1, 2, 3, 4]
      loop_control:
        loop_var: round

- name: Name the odd nodes
  hosts: "{{ targets }}"
  <<: *every_play
  tasks:
    - name: Group the nodes
      vars:
        asked: "{{ ansible_play_hosts_all | reject('in', unreachable_hosts) | list }}"
        held: "{{ hostvars[asked[0]].meetings if asked else [] }}"
      ansible.builtin.set_fact:
        islands: "{{ asked | belfry_islands(held) }}"
        odd: "{{ asked | belfry_odd_nodes(held) }}"
        simulated: "{{ held | selectattr('simulated') | list | length > 0 }}"
      run_once: true

    - name: Sum it up
      vars:
        joined: "{{ islands[0] | default([]) | length }}"
        lines:
          - >-
            {{ joined ~ ' of ' ~ ansible_play_hosts_all | length ~ ' nodes reach each other' ~ (' (simulated).' if simulated else '.')
               if joined | int > 1 else 'No two nodes reached each other.' }}
          - "{{ 'Cut off: ' ~ islands[1:] | flatten | belfry_names ~ '.' if odd and joined | int > 1 else '' }}"
          - "{{ 'Unreachable: ' ~ unreachable_hosts | belfry_names ~ '.' if unreachable_hosts else '' }}"
      ansible.builtin.debug:
        msg: "{{ lines | select | list }}"
      run_once: true
      tags: summary

    - name: Fail them
      ansible.builtin.fail:
        msg: "{{ odd[inventory_hostname] | default(problem) }}"
      when: inventory_hostname in odd or inventory_hostname in unreachable_hosts
