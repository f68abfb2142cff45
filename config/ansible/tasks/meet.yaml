# Has each node in `pairs` meet its witness. Ansible runs the hosts that share an item together, and one item after another.
- name: Meet the witnesses, in turns
  ansible.builtin.include_tasks: exchange.yaml
  loop: "{{ [pairs[inventory_hostname].turn] if inventory_hostname in pairs else [] }}"
  loop_control:
    loop_var: turn
