# Puts every node back to what it had before a rollout. A second run changes nothing.
#
#   ansible-playbook -i INVENTORY --become revert.yaml -e belfry_rollout=NAME
- name: Revert a rollout
  hosts: "{{ targets }}"
  gather_facts: false
  ignore_unreachable: true
  vars_files: vars.yaml
  module_defaults:
    belfry: "{{ service }}"
  vars:
    rollout: "{{ belfry_rollout | string }}"
    outcomes: "{{ ansible_play_hosts_all | map('extract', hostvars, 'reverted') | list }}"
    known: "{{ outcomes | selectattr('revision', 'defined') | list }}"
  tasks:
    - name: Stop if no rollout is named
      ansible.builtin.fail:
        msg: Set belfry_rollout to the name that rollout.yaml printed. belfry history shows it on each node that changed.
      when: belfry_rollout is undefined
      run_once: true
      any_errors_fatal: true

    - ansible.builtin.import_tasks: tasks/revert.yaml

    - name: Sum it up
      vars:
        failures: "{{ outcomes | map('belfry_problem') | select | list | length }}"
      ansible.builtin.debug:
        msg: >-
          Rollout {{ rollout }} changed {{ known | length }} of these {{ outcomes | length }} nodes.
          This run {{ 'would put' if ansible_check_mode else 'put' }} {{ outcomes | select('changed') | list | length }} back{{
          ', and failed on ' ~ failures if failures | int else '' }}.
      run_once: true
      tags: summary

    - name: Fail the hosts that were not put back
      ansible.builtin.fail:
        msg: "{{ inventory_hostname }} was not put back: {{ reverted | belfry_problem }}"
      when: reverted | belfry_problem | length > 0

    - name: Stop if no node knows that name
      ansible.builtin.fail:
        msg: "No node has a revision from a rollout named {{ rollout }}. belfry history shows the names."
      when: known | length == 0
      run_once: true
