# Carries the offers between a node, under the `candidate` settings if there are any, and its witness as it is.
# Each service is called from its own host. The outcome is in `meeting`.
- name: Meet the witness
  vars:
    witness: "{{ pairs[inventory_hostname].witness }}"
    wait: "{{ belfry_witness_wait | default(30) }}"
  block:
    - name: Ask the witness for an offer
      belfry:
        <<: &at_the_witness
          url: "{{ hostvars[witness].belfry_url | default(default_url) }}"
          token_file: "{{ hostvars[witness].belfry_token_file | default(default_token_file) }}"
        step: offer
        given: {wait: "{{ wait }}"}
      delegate_to: "{{ witness }}"
      register: their_offer
      failed_when: false

    - name: Make the node's offer
      belfry:
        step: offer
        given: {wait: "{{ wait }}", settings: "{{ candidate | default(omit) }}"}
      register: our_offer
      when: their_offer.offer is defined
      failed_when: false

    - name: Connect the witness, or free its offer
      belfry:
        <<: *at_the_witness
        step: "{{ 'connect' if our_offer.offer is defined else 'withdraw' }}"
        given: {ours: "{{ their_offer.offer }}", theirs: "{{ our_offer.offer | default(omit) }}"}
      delegate_to: "{{ witness }}"
      register: connected
      when: their_offer.offer is defined
      failed_when: false

    - name: Connect the node, and wait for its result
      belfry:
        step: meet
        given: {ours: "{{ our_offer.offer }}", theirs: "{{ their_offer.offer }}"}
      register: ours
      when: our_offer.offer is defined and not connected | belfry_problem
      failed_when: false

    - name: Ask the witness what it saw of a failure
      belfry:
        <<: *at_the_witness
        step: result
        given: {ours: "{{ their_offer.offer }}"}
      delegate_to: "{{ witness }}"
      register: theirs
      when: ours | belfry_problem | length > 0
      failed_when: false

    - name: Note the outcome
      vars:
        first: "{{ their_offer | belfry_problem(our_offer, connected, ours) }}"
        second: "{{ theirs | belfry_problem }}"
      ansible.builtin.set_fact:
        meeting:
          node: "{{ inventory_hostname }}"
          witness: "{{ witness }}"
          offered: "{{ their_offer.offer is defined }}"
          problem: "{{ first }}{{ '' if second in ['', first] else ' At ' ~ witness ~ ': ' ~ second }}"
          reached: "{{ first == '' }}"
          run: "{{ our_offer.offer.run | default(0) if ours.failed_run is defined else 0 }}"
          failed: "{{ ours.failed_run | default(0) > 0 }}"
          simulated: "{{ ours.simulated | default(false) }}"
          notes: "{{ ours.notes | default([]) }}"
