# Puts a node back to what it had before `rollout`. The outcome is in `reverted`.
- name: Put the node back
  belfry:
    step: revert
    given:
      rollout: "{{ rollout | string }}"
      person: "{{ person }}"
      overwrite: "{{ belfry_overwrite | default(false) | bool }}"
      desired_file: "{{ belfry_desired_file | default('') }}"
  register: reverted
  failed_when: false

- name: Say where that could not be proved
  ansible.builtin.debug:
    msg: "{{ inventory_hostname }} is back at the settings of revision {{ reverted.revision }}, without a proof: {{ reverted.unproved }}"
  when: reverted.unproved is defined
