# Rolls a settings file out in waves. Every node of a wave proves it before any of them publishes it,
# and one failure ends the play.
#
#   ansible-playbook -i INVENTORY --become rollout.yaml -e belfry_settings=$PWD/settings.yaml
- name: Roll Belfry settings out
  hosts: "{{ belfry_hosts | default('all') }}"
  serial: "{{ belfry_waves | default([1, '10%']) }}"
  any_errors_fatal: true
  gather_facts: false
  vars:
    config: "{{ belfry_url | default('http://127.0.0.1:9476') }}/api/v1/config"
    comment: "{{ belfry_comment | default('Ansible: ' ~ (belfry_settings | basename)) }}"
  tasks:
    - name: Read the node's token
      ansible.builtin.slurp:
        src: "{{ belfry_token_file | default('/var/lib/belfry/admin.token') }}"
      register: token
      failed_when: false
      no_log: true

    # The tasks that hold the token hide their own errors.
    - name: Stop if the token or the settings are missing
      ansible.builtin.fail:
        msg: "{{ token.msg | default('belfry_settings must be the full path of a file on this machine') }}"
      when: token.content is undefined or belfry_settings | default('') is not file

    - name: Prove the settings, publishing nothing
      ansible.builtin.uri: &request
        url: "{{ config }}?dryRun=probe"
        method: PUT
        headers:
          Authorization: "Bearer {{ token.content | b64decode | trim }}"
          Content-Type: application/yaml
        body: "{{ lookup('ansible.builtin.file', belfry_settings) | string }}"
        timeout: 300
        use_proxy: false
      register: proof
      check_mode: false
      failed_when: false
      no_log: true

    - name: Stop if the proof failed
      ansible.builtin.fail:
        msg: "{{ proof.json.findings | default(proof.msg) }}"
      when: proof.status != 200

    - name: Apply them
      ansible.builtin.uri:
        <<: *request
        url: "{{ config }}?comment={{ comment | urlencode }}"
      register: applied
      changed_when: applied.json.changed | default(false)
      failed_when: false
      no_log: true

    - name: Stop if the apply failed
      ansible.builtin.fail:
        msg: "{{ applied.json.findings | default(applied.msg) }}"
      when: not ansible_check_mode and applied.status != 200

    - name: Keep them in the node's desired file, where it has one
      ansible.builtin.copy:
        src: "{{ belfry_settings }}"
        dest: "{{ belfry_desired_file }}"
        mode: "0644"
      when: belfry_desired_file is defined
