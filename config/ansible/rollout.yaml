# Rolls a settings file out in waves. Every node of a wave proves it, alone and against a witness, before any of them
# publishes it, and one failure stops the rollout. Run it again to resume. docs/how-to/ansible.md lists the variables.
#
#   ansible-playbook -i INVENTORY --become rollout.yaml -e belfry_settings=$PWD/settings.yaml
- name: Find the nodes that answer
  hosts: "{{ targets }}"
  <<: &every_play
    gather_facts: false
    ignore_unreachable: true
    vars_files: vars.yaml
    module_defaults:
      belfry: "{{ service }}"
  tasks:
    - name: Stop if a variable is wrong
      vars:
        fix: >-
          {{ 'belfry_settings must be the full path of a file on this machine.'
             if belfry_settings | default('') is not file
             else 'belfry_rollout must be up to 64 letters, digits, dots, dashes and underscores.'
             if belfry_rollout | default('a') | string is not match('[A-Za-z0-9_.-]{1,64}$')
             else 'belfry_max_unreachable must be a number of hosts, or a percentage such as 5%.'
             if belfry_max_unreachable | default(0) | string is not match('[0-9]+%?$') else '' }}
      ansible.builtin.fail:
        msg: "{{ fix }}"
      when: fix | length > 0
      run_once: true
      any_errors_fatal: true

    - name: Read the settings once, so that an edit cannot change them between waves
      ansible.builtin.set_fact:
        text: "{{ (lookup('ansible.builtin.file', belfry_settings, rstrip=false) | string) | b64encode }}"
      run_once: true

    - name: Ask each node whether it has them
      belfry:
        step: plan
        given: {text: "{{ text }}"}
      register: plan
      failed_when: false

    - ansible.builtin.import_tasks: tasks/set-aside.yaml
      vars:
        cause: "{{ plan | belfry_problem }}"
        away: "{{ plan is unreachable or plan.away | default(false) }}"
        failure: cannot be asked

    - name: Name the rollout, and work out the budget of unreachable hosts
      vars:
        size: "{{ ansible_play_hosts_all | length }}"
        stated: "{{ belfry_max_unreachable | default('5%') }}"
        allowed: "{{ (stated[:-1] | int * size | int + 99) // 100 if '%' in stated | string else stated }}"
        having: "{{ ansible_play_hosts_all | map('extract', hostvars) | selectattr('plan.has_them', 'defined') | selectattr('plan.has_them') | list }}"
        # A rollout that is run again keeps its name, so that one revert undoes all of it.
        begun: "{{ having | map(attribute='plan.rollout') | select | sort | list }}"
      ansible.builtin.set_fact:
        rollout: "{{ belfry_rollout | default(begun[-1] if begun else now(true, '%Y%m%dT%H%M%SZ')) | string }}"
        had_them: "{{ having | map(attribute='inventory_hostname') | list }}"
        # A rollout that reaches no host at all has failed, whatever the budget.
        unreachable_budget: "{{ [allowed | int, size | int - 1] | min }}"
        no_witness: >-
          {{ 'belfry_witness is off' if not belfry_witness | default(true) | bool
             else 'there is no other node' if size | int - unreachable_hosts | length < 2 else '' }}
      run_once: true

- name: Roll the settings out
  hosts: "{{ answering_targets }}"
  serial: "{{ belfry_waves | default([1, '10%']) }}"
  <<: *every_play
  tasks:
    - &barrier
      name: End the rollout if a node has failed, or too many are unreachable
      ansible.builtin.meta: end_play
      when: stopped | bool

    - name: Name the wave
      ansible.builtin.debug:
        msg: "Rollout {{ rollout }} comes to {{ ansible_play_batch | belfry_names }}."
      run_once: true

    - name: Prove the settings, publishing nothing
      belfry:
        step: prove
        given: {text: "{{ text }}"}
      register: proof
      failed_when: false

    - ansible.builtin.import_tasks: tasks/set-aside.yaml
      vars:
        cause: "{{ proof | belfry_problem }}"
        away: "{{ proof is unreachable }}"
        failure: failed its proof

    - *barrier

    - name: Leave an unreachable host out
      ansible.builtin.meta: end_host
      when: proof is unreachable

    - name: Reach a witness, or another where the first makes no offer
      ansible.builtin.include_tasks: tasks/witness.yaml
      loop: "{{ [] if no_witness else [false, true] }}"
      loop_control:
        loop_var: again

    - ansible.builtin.import_tasks: tasks/set-aside.yaml
      vars:
        cause: "{{ '' if no_witness or not proof.differs else meeting.problem | default('No other node answers.') }}"
        away: false
        failure: "did not reach {{ 'its witness ' ~ meeting.witness if meeting is defined else 'a witness' }}"

    - *barrier

    - name: Say what the witness left unproved
      ansible.builtin.debug:
        msg: "{{ meeting.notes }}"
      when: meeting.notes | default([]) | length > 0

    - name: Publish the settings
      belfry:
        step: publish
        given:
          text: "{{ text }}"
          rollout: "{{ rollout | string }}"
          person: "{{ person }}"
          comment: "{{ belfry_comment | default('Ansible: ' ~ (belfry_settings | basename)) }}"
          desired_file: "{{ belfry_desired_file | default('') }}"
      register: applied
      failed_when: false

    - name: Count the nodes that changed
      ansible.builtin.group_by:
        key: belfry_changed
      changed_when: false
      when: applied is changed

    - ansible.builtin.import_tasks: tasks/set-aside.yaml
      vars:
        cause: "{{ applied | belfry_problem }}"
        away: false
        failure: failed as it published

- name: End the rollout
  hosts: "{{ targets }}"
  <<: *every_play
  vars:
    reverting: "{{ stopped | bool and belfry_revert_on_failure | default(false) | bool }}"
    not_put_back: "{{ reverted | default({'skipped': true}) | belfry_problem }}"
  tasks:
    - name: Put the changed nodes back
      ansible.builtin.include_tasks: tasks/revert.yaml
      when: reverting | bool and applied is defined and (applied is changed or inventory_hostname in failed_hosts)

    - name: Say why a host was left out
      ansible.builtin.debug:
        msg: "{{ problem }}"
      when: inventory_hostname in unreachable_hosts and not over_budget | bool

    - name: Sum it up
      vars:
        every: "{{ ansible_play_hosts_all | map('extract', hostvars) | list }}"
        met: "{{ every | selectattr('meeting', 'defined') | map(attribute='meeting') | selectattr('reached') | list }}"
        begun: "{{ every | map(attribute='plan.rollout', default='') | list }}"
        put_back: "{{ every | selectattr('reverted.changed', 'defined') | selectattr('reverted.changed') | list }}"
        lines:
          - >-
            Rollout {{ rollout }} {{ 'stopped' if stopped | bool else 'passed its check' if ansible_check_mode else 'is complete' }}.
            Of {{ every | length }} nodes, {{ changed_hosts | length }} changed{{
            ', and ' ~ had_them | length ~ ' had the settings already' if had_them else '' }}.
          - >-
            {{ 'The settings are proved on loopback only, since ' ~ no_witness ~ '.' if no_witness
               else met | length ~ ' reached a witness' ~ (' (simulated).' if met | selectattr('simulated') | list else '.') if met else '' }}
          - "{{ 'Failed: ' ~ failed_hosts | belfry_names ~ '.' if failed_hosts else '' }}"
          - "{{ 'Unreachable, with a budget of ' ~ unreachable_budget ~ ': ' ~ unreachable_hosts | belfry_names ~ '.' if unreachable_hosts else '' }}"
          - "{{ 'Put back: ' ~ put_back | map(attribute='inventory_hostname') | belfry_names ~ '.' if put_back else '' }}"
          - >-
            {{ 'To undo it, run revert.yaml -e belfry_rollout=' ~ rollout
               if changed_hosts | length > put_back | length or rollout | string in begun else '' }}
      ansible.builtin.debug:
        msg: "{{ lines | select | list }}"
      run_once: true
      tags: summary

    - name: Fail the hosts that stopped it
      ansible.builtin.fail:
        msg: "{{ [problem | default(''), not_put_back and inventory_hostname ~ ' was not put back: ' ~ not_put_back] | select | join(' ') }}"
      when: inventory_hostname in failed_hosts or not_put_back | length > 0 or (inventory_hostname in unreachable_hosts and over_budget | bool)
