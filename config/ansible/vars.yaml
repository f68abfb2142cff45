# What the playbooks work out for themselves. docs/how-to/ansible.md lists the variables that you may set.
default_url: http://127.0.0.1:9476
default_token_file: /var/lib/belfry/admin.token
service:
  url: "{{ belfry_url | default(default_url) }}"
  token_file: "{{ belfry_token_file | default(default_token_file) }}"
person: "{{ belfry_user | default(lookup('ansible.builtin.env', 'SUDO_USER') or lookup('ansible.builtin.pipe', 'id -un')) }}"

targets: "{{ [belfry_hosts | default('all')] | flatten }}"
unreachable_hosts: "{{ groups.belfry_unreachable | default([]) }}"
failed_hosts: "{{ groups.belfry_failed | default([]) }}"
changed_hosts: "{{ groups.belfry_changed | default([]) }}"
answering_targets: "{{ targets + (['!belfry_unreachable'] if unreachable_hosts else []) }}"
over_budget: "{{ unreachable_hosts | length > unreachable_budget | int }}"
stopped: "{{ failed_hosts | length > 0 or over_budget | bool }}"
