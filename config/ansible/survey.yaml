# Gathers each node's status into a directory on this machine, for belfry compare.
#
#   ansible-playbook -i INVENTORY --become survey.yaml -e belfry_survey=$PWD/survey
#   belfry compare survey
- name: Survey the nodes
  hosts: "{{ targets }}"
  gather_facts: false
  ignore_unreachable: true
  vars_files: vars.yaml
  module_defaults:
    belfry: "{{ service }}"
  vars:
    cause: "{{ answer | belfry_problem }}"
  tasks:
    - name: Stop if no directory is named
      ansible.builtin.fail:
        msg: belfry_survey must be the full path of a directory on this machine.
      when: belfry_survey | default('') is not abs
      run_once: true
      any_errors_fatal: true

    - name: Make the directory
      ansible.builtin.file:
        path: "{{ belfry_survey }}"
        state: directory
      delegate_to: localhost
      become: false
      run_once: true

    - name: Ask each node's service
      belfry:
        step: status
      register: answer
      failed_when: false

    - name: Report a node that gave no status
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} gave no status: {{ cause }}"
      when: cause | length > 0

    # A node that gave none gets a file too, so that an earlier survey's cannot stand in for it.
    - name: Save the status
      ansible.builtin.copy:
        content: "{{ ({'unanswered': cause} if cause else answer.status) | to_json }}\n"
        dest: "{{ belfry_survey }}/{{ inventory_hostname | replace('/', '_') }}.json"
        mode: "0644"
      delegate_to: localhost
      become: false

    - name: Sum it up
      ansible.builtin.debug:
        msg: "Saved {{ ansible_play_batch | length }} files. To see which nodes differ, run belfry compare {{ belfry_survey | quote }}"
      run_once: true
      tags: summary
