# Has each node of the wave that still needs a witness meet one. A witness that made no offer is not asked again.
- name: Choose the witnesses
  vars:
    wave: "{{ ansible_play_batch | map('extract', hostvars) | list }}"
    differing: "{{ wave | selectattr('proof.differs') | list }}"
    lost: "{{ differing | selectattr('meeting', 'defined') | map(attribute='meeting') | rejectattr('offered') | list }}"
    waiting: "{{ lost | map(attribute='node') | list if again else differing | map(attribute='inventory_hostname') | list }}"
    usable: "{{ ansible_play_hosts_all | reject('in', unreachable_hosts + lost | map(attribute='witness') | list) | list }}"
  ansible.builtin.set_fact:
    pairs: "{{ waiting | belfry_witnesses(ansible_play_batch, usable, had_them + changed_hosts, ansible_forks) }}"
  run_once: true

- ansible.builtin.import_tasks: meet.yaml
  vars:
    candidate: "{{ proof.settings }}"
