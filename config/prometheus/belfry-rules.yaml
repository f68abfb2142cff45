# Each alert has an entry in docs/runbook.md and a case in belfry-rules.test.yaml.
groups:
  - name: belfry
    rules:
      # Real devices only, since the software NIC's timings say nothing about hardware.
      - record: belfry:probe_latency_seconds:mean1h
        expr: |
          rate(belfry_probe_latency_seconds_sum{simulated="false"}[1h])
          / (rate(belfry_probe_latency_seconds_count{simulated="false"}[1h]) > 0)

      - alert: BelfryDown
        expr: up{job=~".*belfry.*"} == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Belfry on {{ $labels.instance }} does not answer. Jobs keep its last settings, and nothing checks them."
          runbook: docs/runbook.md#belfrydown

      - alert: BelfryProbeFailing
        expr: |
          belfry_verdict{outcome="failed"} == 1
          and on (job, instance) belfry_simulated == 0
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
          belfry_verdict{outcome=~"inconclusive|skipped"} == 1
          and on (job, instance) belfry_revision > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The settings on {{ $labels.instance }} cannot be proved: its probes are {{ $labels.outcome }}."
          runbook: docs/runbook.md#belfryunproven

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
        expr: belfry_port_state_id != 4 and max_over_time(belfry_port_state_id[1d]) >= 4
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

      - alert: BelfryLatencyOutlier
        expr: |
          belfry:probe_latency_seconds:mean1h
            > on (transport, mmio_mode, bf_copy_mode) group_left ()
              2 * quantile by (transport, mmio_mode, bf_copy_mode) (0.5, belfry:probe_latency_seconds:mean1h)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.transport }} on {{ $labels.device }} of {{ $labels.instance }} takes over twice the fleet's median."
          runbook: docs/runbook.md#belfrylatencyoutlier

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
