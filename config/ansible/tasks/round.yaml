# One round of reach.yaml, which adds to `meetings`.
- name: Choose who meets whom
  ansible.builtin.set_fact:
    pairs: "{{ ansible_play_batch | belfry_next_meetings(meetings, ansible_forks) }}"
  run_once: true

- ansible.builtin.import_tasks: meet.yaml

- name: Gather the outcomes
  ansible.builtin.set_fact:
    meetings: "{{ meetings + pairs | map('extract', hostvars, 'meeting') | list }}"
  run_once: true
