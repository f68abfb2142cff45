# Run with: promtool test rules *.test.yaml
rule_files:
  - belfry-rules.yaml

tests:
  - name: a service that stays away, and not one that restarts or another job's
    interval: 1m
    input_series:
      - {series: 'up{instance="bad", job="belfry"}', values: 0x20}
      - {series: 'up{instance="good", job="belfry"}', values: 1x8 0 0 1x10}
      - {series: 'up{instance="other", job="node"}', values: 0x20}
    alert_rule_test:
      - {alertname: BelfryDown, eval_time: 9m, exp_alerts: []}
      - alertname: BelfryDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, job: belfry}
            exp_annotations:
              summary: "Belfry on bad does not answer. Jobs keep its last settings, and nothing checks them."
              runbook: docs/runbook.md#belfrydown

  - name: a proven fault on a real node, at once
    interval: 1m
    input_series:
      - {series: 'belfry_verdict{instance="bad", outcome="failed"}', values: 0x4 1x10}
      - {series: 'belfry_verdict{instance="good", outcome="failed"}', values: 0x15}
      - {series: 'belfry_verdict{instance="good", outcome="passed"}', values: 1x15}
      - {series: 'belfry_verdict{instance="software", outcome="failed"}', values: 1x15}
      - {series: 'belfry_simulated{instance="bad"}', values: 0x15}
      - {series: 'belfry_simulated{instance="good"}', values: 0x15}
      - {series: 'belfry_simulated{instance="software"}', values: 1x15}
    alert_rule_test:
      - {alertname: BelfryProbeFailing, eval_time: 4m, exp_alerts: []}
      - alertname: BelfryProbeFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, outcome: failed}
            exp_annotations:
              summary: "A probe has proved a fault in the settings in force on bad."
              runbook: docs/runbook.md#belfryprobefailing

  - name: a fault on the software NIC, which wakes nobody
    interval: 1m
    input_series:
      - {series: 'belfry_verdict{instance="bad", outcome="failed"}', values: 0x4 1x10}
      - {series: 'belfry_verdict{instance="good", outcome="failed"}', values: 0x15}
      - {series: 'belfry_verdict{instance="good", outcome="passed"}', values: 1x15}
      - {series: 'belfry_verdict{instance="software", outcome="failed"}', values: 1x15}
      - {series: 'belfry_simulated{instance="bad"}', values: 0x15}
      - {series: 'belfry_simulated{instance="good"}', values: 0x15}
      - {series: 'belfry_simulated{instance="software"}', values: 1x15}
    alert_rule_test:
      - alertname: BelfrySimulatedProbeFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: info, instance: software, outcome: failed}
            exp_annotations:
              summary: "A probe has failed on the software NIC of software."
              runbook: docs/runbook.md#belfrysimulatedprobefailing

  - name: an agent that stays away
    interval: 1m
    input_series:
      - {series: 'belfry_agent_up{instance="bad"}', values: 0x10}
      - {series: 'belfry_agent_up{instance="good"}', values: 1x3 0 1x6}
    alert_rule_test:
      - {alertname: BelfryAgentDown, eval_time: 4m, exp_alerts: []}
      - alertname: BelfryAgentDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: "The agent on bad is away, so nothing can be probed or applied."
              runbook: docs/runbook.md#belfryagentdown

  - name: an agent that keeps ending, and not one that ended once
    interval: 1m
    input_series:
      - {series: 'belfry_agent_restarts_total{instance="bad"}', values: 0x10 1+1x10}
      - {series: 'belfry_agent_restarts_total{instance="good"}', values: 7x10 8x10}
    alert_rule_test:
      - {alertname: BelfryAgentRestarting, eval_time: 10m, exp_alerts: []}
      - alertname: BelfryAgentRestarting
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: "The agent on bad keeps ending."
              runbook: docs/runbook.md#belfryagentrestarting

  - name: drift that nothing repairs
    interval: 1m
    input_series:
      - {series: 'belfry_drift{instance="bad"}', values: 1x20}
      - {series: 'belfry_drift{instance="good"}', values: 1x3 0x16}
    alert_rule_test:
      - {alertname: BelfryDrift, eval_time: 9m, exp_alerts: []}
      - alertname: BelfryDrift
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: "Jobs on bad may not be getting the settings that Belfry published."
              runbook: docs/runbook.md#belfrydrift

  - name: settings that have become an error, and not a mere notice
    interval: 1m
    input_series:
      - series: 'belfry_findings{instance="bad", source="node", severity="error", code="blueflame_unavailable"}'
        values: 1x20
      - series: 'belfry_findings{instance="good", source="node", severity="warning", code="node_changed"}'
        values: 1x20
    alert_rule_test:
      - {alertname: BelfryNodeChanged, eval_time: 9m, exp_alerts: []}
      - alertname: BelfryNodeChanged
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, source: node, code: blueflame_unavailable}
            exp_annotations:
              summary: "The settings on bad no longer suit it: blueflame_unavailable."
              runbook: docs/runbook.md#belfrynodechanged

  - name: a node with no proof, though it has no settings, and not a node with no card
    interval: 1m
    input_series:
      - {series: 'belfry_verdict{instance="bad", outcome="inconclusive"}', values: 1x70}
      - {series: 'belfry_revision{instance="bad"}', values: 0x70}
      - {series: 'belfry_verdict{instance="login", outcome="skipped"}', values: 1x70}
      - {series: 'belfry_revision{instance="login"}', values: 0x70}
    alert_rule_test:
      - {alertname: BelfryUnproven, eval_time: 59m, exp_alerts: []}
      - alertname: BelfryUnproven
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, outcome: inconclusive}
            exp_annotations:
              summary: "Nothing proves that a job will run on bad: its verdict is inconclusive."
              runbook: docs/runbook.md#belfryunproven

  - name: a canary that has stopped, and not one that is inhibited or off
    interval: 1m
    input_series:
      - {series: 'belfry_verdict_timestamp_seconds{instance="bad"}', values: 0x70}
      - {series: 'belfry_canary_interval_seconds{instance="bad"}', values: 900x70}
      - {series: 'belfry_canary_inhibited{instance="bad"}', values: 0x70}
      - {series: 'belfry_verdict_timestamp_seconds{instance="good"}', values: 0+60x70}
      - {series: 'belfry_canary_interval_seconds{instance="good"}', values: 900x70}
      - {series: 'belfry_canary_inhibited{instance="good"}', values: 0x70}
      - {series: 'belfry_verdict_timestamp_seconds{instance="in-a-job"}', values: 0x70}
      - {series: 'belfry_canary_interval_seconds{instance="in-a-job"}', values: 900x70}
      - {series: 'belfry_canary_inhibited{instance="in-a-job"}', values: 1x70}
      - {series: 'belfry_verdict_timestamp_seconds{instance="off"}', values: 0x70}
      - {series: 'belfry_canary_interval_seconds{instance="off"}', values: 0x70}
      - {series: 'belfry_canary_inhibited{instance="off"}', values: 0x70}
    alert_rule_test:
      - {alertname: BelfryCanaryStale, eval_time: 55m, exp_alerts: []}
      - alertname: BelfryCanaryStale
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: "The canary on bad has missed three turns."
              runbook: docs/runbook.md#belfrycanarystale

  - name: a port that was active, and not one that has no cable
    interval: 1m
    input_series:
      - {series: 'belfry_port_state_id{instance="bad", device="mlx5_0", port="1"}', values: 4x4 1x10}
      - {series: 'belfry_port_state_id{instance="good", device="mlx5_0", port="1"}', values: 4x15}
      - {series: 'belfry_port_state_id{instance="uncabled", device="mlx5_0", port="1"}', values: 1x15}
    alert_rule_test:
      - {alertname: BelfryPortDown, eval_time: 9m, exp_alerts: []}
      - alertname: BelfryPortDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, device: mlx5_0, port: 1}
            exp_annotations:
              summary: "Port 1 of mlx5_0 on bad is no longer active."
              runbook: docs/runbook.md#belfryportdown

  - name: a link that flaps, and not old errors or a few new ones
    interval: 1m
    input_series:
      - series: 'belfry_port_events_total{instance="bad", device="mlx5_0", port="1", counter="link_downed"}'
        values: 0x10 1+1x10
      - series: 'belfry_port_events_total{instance="good", device="mlx5_0", port="1", counter="link_downed"}'
        values: 40x20
      - series: 'belfry_port_events_total{instance="good", device="mlx5_0", port="1", counter="symbol_error"}'
        values: 0+1x20
    alert_rule_test:
      - {alertname: BelfryLinkErrors, eval_time: 10m, exp_alerts: []}
      - alertname: BelfryLinkErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: mlx5_0, port: 1, counter: link_downed}
            exp_annotations:
              summary: "Port 1 of mlx5_0 on bad keeps counting link_downed."
              runbook: docs/runbook.md#belfrylinkerrors

  - name: a slow real device, and not a simulated one
    interval: 1m
    input_series:
      - series: 'belfry_probe_latency_seconds_sum{instance="bad", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="false"}'
        values: 0+5x90
      - series: 'belfry_probe_latency_seconds_count{instance="bad", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="false"}'
        values: 0+1000000x90
      - series: 'belfry_probe_latency_seconds_sum{instance="good", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="false"}'
        values: 0+1x90
      - series: 'belfry_probe_latency_seconds_count{instance="good", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="false"}'
        values: 0+1000000x90
      - series: 'belfry_probe_latency_seconds_sum{instance="also-good", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="false"}'
        values: 0+1.5x90
      - series: 'belfry_probe_latency_seconds_count{instance="also-good", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="false"}'
        values: 0+1000000x90
      - series: 'belfry_probe_latency_seconds_sum{instance="software", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="true"}'
        values: 0+50x90
      - series: 'belfry_probe_latency_seconds_count{instance="software", device="mlx5_0", transport="rc_mlx5", mmio_mode="db", bf_copy_mode="generic", simulated="true"}'
        values: 0+1000000x90
    alert_rule_test:
      - {alertname: BelfryLatencyOutlier, eval_time: 30m, exp_alerts: []}
      - alertname: BelfryLatencyOutlier
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: mlx5_0, transport: rc_mlx5, mmio_mode: db, bf_copy_mode: generic, simulated: "false"}
            exp_annotations:
              summary: "rc_mlx5 on mlx5_0 of bad takes over twice the fleet's median."
              runbook: docs/runbook.md#belfrylatencyoutlier

  - name: a rollout that has stopped, beside one that is paused
    interval: 1m
    input_series:
      - series: 'belfry_rollout_phase{policy="training", phase="Stopped"}'
        values: 0x5 1x20
      - series: 'belfry_rollout_phase{policy="storage", phase="Paused"}'
        values: 1x25
    alert_rule_test:
      - {alertname: BelfryRolloutStopped, eval_time: 8m, exp_alerts: []}
      - alertname: BelfryRolloutStopped
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, policy: training, phase: Stopped}
            exp_annotations:
              summary: The TransportPolicy training is Stopped, and has not reached all its nodes.
              runbook: docs/runbook.md#belfryrolloutstopped

  - name: a standby is normal, and no leader or refused writes are not
    interval: 1m
    input_series:
      - series: 'belfry_controller_leader{instance="first"}'
        values: 1x20 0x20 1x40
      - series: 'belfry_controller_leader{instance="second"}'
        values: 0x80
      - series: 'belfry_controller_writes_total{instance="first", outcome="failed"}'
        values: 0x55 1+1x25
    alert_rule_test:
      - {alertname: BelfryControllerStuck, eval_time: 20m, exp_alerts: []}
      - alertname: BelfryControllerStuck
        eval_time: 35m
        exp_alerts:
          - &stuck
            exp_labels: {severity: warning}
            exp_annotations:
              summary: No controller leads, or the API server refuses its writes, so rollouts may stand still.
              runbook: docs/runbook.md#belfrycontrollerstuck
      - {alertname: BelfryControllerStuck, eval_time: 50m, exp_alerts: []}
      - {alertname: BelfryControllerStuck, eval_time: 75m, exp_alerts: [*stuck]}
