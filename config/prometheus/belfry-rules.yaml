# Each alert has an entry in docs/runbook.md and a case in a .test.yaml file here.
groups:
  - name: belfry
    rules:
      # The series of a node that dies vanish. These rules remember it for a day, by reading their own last result.
      - record: belfry:node_last_seen:timestamp_seconds
        expr: |
          max by (job, instance) (timestamp(belfry_revision))
          or last_over_time(belfry:node_last_seen:timestamp_seconds[1h]) > time() - 86400

      - record: belfry:node_silent
        expr: |
          group by (job, instance) (
            belfry:node_last_seen:timestamp_seconds or up{job=~".*belfry.*", job!~".*controller.*"} == 0
          )
          unless on (job, instance) belfry_revision

      - record: belfry:node_failing
        expr: |
          max by (job, instance) (belfry_verdict{outcome="failed"})
          or (belfry:node_failing and belfry:node_silent)

      - record: belfry:node_fault
        expr: |
          group by (job, instance, device, transport, code, simulated) (
            belfry_verdict_fault
            * on (job, instance) group_left (simulated) group by (job, instance, simulated) (belfry_settings_info)
          )
          or (belfry:node_fault and on (job, instance) belfry:node_silent)

      # A pod that is replaced starts new series, so what must outlast it leaves out the pod label.
      - record: belfry:rail_degraded
        expr: max by (job, instance, device) (belfry_rail_degraded)

      - record: belfry:rail_lost
        expr: |
          max without (pod) (belfry_rail_lost and on (job, instance) belfry_simulated == 0)
          or (belfry:rail_lost and on (job, instance) belfry:node_silent)

      - record: belfry:port_last_active:timestamp_seconds
        expr: |
          max without (pod) (timestamp(belfry_port_state_id == 4))
          or last_over_time(belfry:port_last_active:timestamp_seconds[1h]) > time() - 86400

      - record: belfry:port_last_inactive:timestamp_seconds
        expr: |
          max without (pod) (timestamp(belfry_port_state_id != 4))
          or last_over_time(belfry:port_last_inactive:timestamp_seconds[1h]) > time() - 86400

      - record: belfry:peer_failures:increase1h
        expr: |
          round(sum by (job, instance, device, transport, simulated) (
            increase(belfry_peer_pairs_total{outcome="failed"}[1h])
          )) > 0

      - alert: BelfryDown
        expr: up{job=~".*belfry.*"} == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Belfry on {{ $labels.instance }} does not answer. Jobs keep its last settings, and nothing checks them."
          runbook: docs/runbook.md#belfrydown

      - alert: BelfryNodeSilent
        expr: belfry:node_silent unless on (job, instance) up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has left Prometheus's targets, and nothing says whether jobs will run there."
          runbook: docs/runbook.md#belfrynodesilent

      - alert: BelfryRailLost
        expr: belfry:rail_lost
        labels:
          severity: critical
        annotations:
          summary: "Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.instance }} is expected, and is down or gone."
          runbook: docs/runbook.md#belfryraillost

      # A verdict that fails only for lost rails is left to BelfryRailLost.
      - alert: BelfryProbeFailing
        expr: |
          belfry_verdict{outcome="failed"} == 1
          and on (job, instance) belfry_simulated == 0
          unless on (job, instance) (
            belfry_rail_lost unless on (job, instance) belfry_verdict_fault{code!="device_lost"}
          )
        labels:
          severity: critical
        annotations:
          summary: "A probe has proved a fault in the settings in force on {{ $labels.instance }}."
          runbook: docs/runbook.md#belfryprobefailing

      - alert: BelfrySimulatedProbeFailing
        expr: |
          belfry_verdict{outcome="failed"} == 1
          and on (job, instance) belfry_simulated == 1
        labels:
          severity: info
        annotations:
          summary: "A probe has failed on the software NIC of {{ $labels.instance }}."
          runbook: docs/runbook.md#belfrysimulatedprobefailing

      - alert: BelfryAgentDown
        expr: belfry_agent_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The agent on {{ $labels.instance }} is away, so nothing can be probed or applied."
          runbook: docs/runbook.md#belfryagentdown

      - alert: BelfryAgentRestarting
        expr: increase(belfry_agent_restarts_total[30m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: "The agent on {{ $labels.instance }} keeps ending."
          runbook: docs/runbook.md#belfryagentrestarting

      - alert: BelfryDrift
        expr: belfry_drift == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Jobs on {{ $labels.instance }} may not be getting the settings that Belfry published."
          runbook: docs/runbook.md#belfrydrift

      - alert: BelfryNodeChanged
        expr: belfry_findings{source="node", severity="error"} > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The settings on {{ $labels.instance }} no longer suit it: {{ $labels.code }}."
          runbook: docs/runbook.md#belfrynodechanged

      - alert: BelfryUnproven
        expr: |
          belfry:node_verdict{outcome!~"failed|silent"}
          and on (job, instance) belfry:node_proved == 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Nothing proves that a job will run on {{ $labels.instance }}: its verdict is {{ $labels.outcome }}."
          runbook: docs/runbook.md#belfryunproven

      - alert: BelfryRailDegraded
        expr: belfry:rail_degraded
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} is slower than it has been, or keeps going down."
          runbook: docs/runbook.md#belfryraildegraded

      - alert: BelfryVerdictStale
        expr: belfry_verdict_stale == 1
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "The verdict of {{ $labels.instance }} rests on old probes, so belfry check --strict fails there."
          runbook: docs/runbook.md#belfryverdictstale

      - alert: BelfryCanaryStale
        expr: |
          time() - belfry_verdict_timestamp_seconds > 3 * (belfry_canary_interval_seconds > 0)
          unless on (job, instance) max_over_time(belfry_canary_inhibited[1h]) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The canary on {{ $labels.instance }} has missed three turns."
          runbook: docs/runbook.md#belfrycanarystale

      - alert: BelfryPortDown
        expr: belfry:port_last_inactive:timestamp_seconds > belfry:port_last_active:timestamp_seconds
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.instance }} is no longer active."
          runbook: docs/runbook.md#belfryportdown

      - alert: BelfryLinkErrors
        expr: |
          increase(belfry_port_events_total{counter=~"link_downed|link_error_recovery"}[1h]) >= 3
          or increase(belfry_port_events_total{counter=~"symbol_error|port_rcv_errors"}[1h]) >= 100
        labels:
          severity: warning
        annotations:
          summary: "Port {{ $labels.port }} of {{ $labels.device }} on {{ $labels.instance }} keeps counting {{ $labels.counter }}."
          runbook: docs/runbook.md#belfrylinkerrors

      - alert: BelfryPeerFailing
        expr: belfry:peer_failures:increase1h{simulated="false"}
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.transport }} on {{ $labels.device }} of {{ $labels.instance }} could not reach another node."
          runbook: docs/runbook.md#belfrypeerfailing

      - alert: BelfryRolloutStopped
        expr: max by (policy, phase) (belfry_rollout_phase{phase=~"Invalid|Stopped|Reverting|Reverted|Degraded"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The TransportPolicy {{ $labels.policy }} is {{ $labels.phase }}, and has not reached all its nodes."
          runbook: docs/runbook.md#belfryrolloutstopped

      - alert: BelfryControllerStuck
        expr: |
          max(belfry_controller_leader) == 0
          or sum(rate(belfry_controller_writes_total{outcome="failed"}[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No controller leads, or the API server refuses its writes, so rollouts may stand still.
          runbook: docs/runbook.md#belfrycontrollerstuck

      # A site that has never run a controller has no such series, and gets no alert.
      - alert: BelfryControllerAbsent
        expr: group(last_over_time(belfry_controller_leader[1d])) unless on () belfry_controller_leader
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No controller answers, so no policy is rolled out.
          runbook: docs/runbook.md#belfrycontrollerabsent

  # These read an hour of every device's probes, which is most of the work in this file.
  - name: belfry-latency
    interval: 2m
    rules:
      # The software NIC's timings say nothing about hardware, so the two are kept apart.
      - record: belfry:probe_latency_seconds:mean1h
        expr: |
          rate(belfry_probe_latency_seconds_sum{simulated="false"}[1h])
          / (rate(belfry_probe_latency_seconds_count{simulated="false"}[1h]) > 0)

      - record: belfry:simulated_probe_latency_seconds:mean1h
        expr: |
          rate(belfry_probe_latency_seconds_sum{simulated="true"}[1h])
          / (rate(belfry_probe_latency_seconds_count{simulated="true"}[1h]) > 0)

      - record: belfry:probe_latency_seconds:median1h
        expr: |
          quantile by (transport, mmio_mode, bf_copy_mode, simulated) (
            0.5, belfry:probe_latency_seconds:mean1h or belfry:simulated_probe_latency_seconds:mean1h
          )

      - record: belfry:probe_latency_to_median:top100
        expr: |
          topk(100,
            (belfry:probe_latency_seconds:mean1h or belfry:simulated_probe_latency_seconds:mean1h)
            / on (transport, mmio_mode, bf_copy_mode, simulated) group_left () belfry:probe_latency_seconds:median1h
          )

      - alert: BelfryLatencyOutlier
        expr: |
          belfry:probe_latency_seconds:mean1h
            > on (transport, mmio_mode, bf_copy_mode) group_left ()
              2 * belfry:probe_latency_seconds:median1h{simulated="false"}
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.transport }} on {{ $labels.device }} of {{ $labels.instance }} takes over twice the fleet's median."
          runbook: docs/runbook.md#belfrylatencyoutlier

  # What the fleet dashboard reads. Rules that end in :nodes or :sum are of the whole fleet, and are graphed over time.
  - name: belfry-fleet
    rules:
      - record: belfry:node_verdict
        expr: |
          group by (job, instance, outcome) (belfry_verdict == 1)
          or on (job, instance) label_replace(belfry:node_silent, "outcome", "silent", "", "")
          or on (job, instance) label_replace(group by (job, instance) (belfry_revision), "outcome", "unknown", "", "")

      - record: belfry:node_verdict:nodes
        expr: count by (outcome) (belfry:node_verdict)

      # 1 for a node that has passed, and 0 for every other. Only a node that has no card to prove is left out.
      - record: belfry:node_proved
        expr: |
          max by (job, instance) (belfry:node_verdict{outcome="passed"})
          or 0 * max by (job, instance) (
            belfry:node_verdict{outcome!="skipped"}
            or (belfry:node_verdict and on (job, instance) belfry_device_info)
          )

      - record: belfry:node_degraded
        expr: max by (job, instance) (belfry_verdict_degraded)

      - record: belfry:node_stale
        expr: max by (job, instance) (belfry_verdict_stale)

      - record: belfry:node_required
        expr: max by (job, instance) (belfry_verdict_required)

      - record: belfry:node_passed
        expr: max by (job, instance) (belfry_verdict_passed)

      - record: belfry:verdict_passed:sum
        expr: sum(belfry:node_passed)

      - record: belfry:verdict_missing:sum
        expr: sum by (reason) (max by (job, instance, reason) (belfry_verdict_missing))

      - record: belfry:peer_failures:sum
        expr: sum by (transport, simulated) (round(increase(belfry_peer_pairs_total{outcome="failed"}[1h])))

      - record: belfry:node_drift
        expr: max by (job, instance) (belfry_drift)

      - record: belfry:node_drift_finding
        expr: group by (job, instance, code) (belfry_findings{source="drift"})

      - record: belfry:node_agent_up
        expr: max by (job, instance) (belfry_agent_up)

      - record: belfry:node_ls64
        expr: max by (job, instance) (belfry_ls64_supported)

      - record: belfry:device_blueflame
        expr: max by (job, instance, device) (belfry_blueflame_size_bytes > bool 0)

      - record: belfry:device:nodes
        expr: count by (device) (belfry_device_info)

      - record: belfry:node_settings
        expr: group by (job, instance, digest, simulated) (belfry_settings_info)

      - record: belfry:node_software
        expr: |
          belfry:node_settings
          * on (job, instance) group_left (version, arch, ucx_version, kernel)
            topk by (job, instance) (1, belfry_node_info)

      - record: belfry:node_settings:nodes
        expr: count by (digest) (belfry:node_settings)

      - record: belfry:node_configured_mode
        expr: group by (job, instance, transport, mmio_mode, bf_copy_mode) (belfry_configured_mode_info)

      - record: belfry:node_configured_mode:nodes
        expr: count by (transport, mmio_mode, bf_copy_mode) (belfry:node_configured_mode)

      - record: belfry:resolved_mode:nodes
        expr: |
          count by (transport, mmio_mode, bf_copy_mode) (
            group by (job, instance, transport, mmio_mode, bf_copy_mode) (belfry_resolved_mode_info)
          )
