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

# Only what works under the settings in force, and fails under the new ones, stops the rollout.
- name: Keep the meetings that failed
  ansible.builtin.set_fact:
    suspect: "{{ meeting if inventory_hostname in pairs and meeting.failed else {} }}"

- name: Have those pairs meet again, under the settings in force
  ansible.builtin.set_fact:
    pairs: "{{ pairs | dict2items | selectattr('key', 'in', suspects) | items2dict }}"
  vars:
    suspects: "{{ ansible_play_batch | map('extract', hostvars) | selectattr('suspect') | map(attribute='inventory_hostname') | list }}"
  run_once: true

- ansible.builtin.import_tasks: meet.yaml

- name: Ask whether the new settings are to blame
  belfry:
    step: compare
    given: {candidate: "{{ suspect.run }}", in_force: "{{ meeting.run }}"}
  register: compared
  when: suspect | length > 0 and meeting.run | int > 0
  failed_when: false

- name: Clear them, or let their failure stand
  vars:
    cleared: {problem: "", reached: "{{ compared.reached }}", simulated: "{{ compared.simulated }}", notes: "{{ compared.notes }}"}
  ansible.builtin.set_fact:
    meeting: "{{ suspect if compared.to_blame | default(true) else suspect | combine(cleared) }}"
  when: suspect | length > 0
