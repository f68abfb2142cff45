# Keeps a node's `cause`, if it has one, for the end of the playbook. It counts as unreachable if `away`, and else as failed.
# A host that Ansible itself failed would be left out of the last play, which sums up and puts nodes back.
- name: Set a node aside
  when: cause | length > 0
  block:
    - name: Note its problem
      ansible.builtin.set_fact:
        problem: "{{ inventory_hostname }} {{ 'is unreachable, and is left as it is' if away | bool else failure }}: {{ cause }}"

    - name: Count it
      ansible.builtin.group_by:
        key: "belfry_{{ 'unreachable' if away | bool else 'failed' }}"
      changed_when: false
