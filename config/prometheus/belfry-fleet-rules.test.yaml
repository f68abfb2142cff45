# Cases of nodes, rails and controllers that come and go. Run with: promtool test rules *.test.yaml
rule_files:
  - belfry-rules.yaml

tests:
  - name: a port that stays down while its pod is replaced, until it is active again
    interval: 1m
    input_series:
      - {series: 'belfry_port_state_id{instance="bad", pod="old", device="mlx5_0", port="1"}', values: 4x4 1x10 stale}
      - {series: 'belfry_port_state_id{instance="bad", pod="new", device="mlx5_0", port="1"}', values: _x25 1x10 4x5}
    alert_rule_test:
      - alertname: BelfryPortDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, device: mlx5_0, port: 1}
            exp_annotations:
              summary: "Port 1 of mlx5_0 on bad is no longer active."
              runbook: docs/runbook.md#belfryportdown
      - alertname: BelfryPortDown
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, device: mlx5_0, port: 1}
            exp_annotations:
              summary: "Port 1 of mlx5_0 on bad is no longer active."
              runbook: docs/runbook.md#belfryportdown
      - {alertname: BelfryPortDown, eval_time: 37m, exp_alerts: []}

  - name: a failing node that dies stays failing and is silent, until it answers again
    interval: 1m
    input_series:
      - {series: 'belfry_revision{instance="bad"}', values: 1x5 stale _x20 1x5}
      - {series: 'belfry_verdict{instance="bad", outcome="failed"}', values: 1x5 stale _x20 0x5}
      - {series: 'belfry_settings_info{instance="bad", simulated="false"}', values: 1x5 stale _x20 1x5}
      - {series: 'belfry_verdict_fault{instance="bad", device="mlx5_0", code="doorbell_lost"}', values: 1x5 stale}
      - {series: 'belfry_revision{instance="good"}', values: 1x35}
      - {series: 'belfry_verdict{instance="good", outcome="passed"}', values: 1x35}
      - {series: 'up{instance="refuses", job="belfry"}', values: 0x35}
      - {series: 'up{instance="controller", job="belfry-controller"}', values: 0x35}
    alert_rule_test:
      - {alertname: BelfryNodeSilent, eval_time: 15m, exp_alerts: []}
      - alertname: BelfryNodeSilent
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: "bad has left Prometheus's targets, and nothing says whether jobs will run there."
              runbook: docs/runbook.md#belfrynodesilent
      - {alertname: BelfryNodeSilent, eval_time: 28m, exp_alerts: []}
    promql_expr_test:
      - expr: sum(belfry:node_failing)
        eval_time: 25m
        exp_samples:
          - {labels: '{}', value: 1}
      - expr: count by (device, code) (belfry:node_fault)
        eval_time: 25m
        exp_samples:
          - {labels: '{device="mlx5_0", code="doorbell_lost"}', value: 1}
      - expr: count(belfry:node_silent)
        eval_time: 25m
        exp_samples:
          - {labels: '{}', value: 2}
      - expr: sum by (outcome) (belfry:node_verdict:nodes)
        eval_time: 25m
        exp_samples:
          - {labels: '{outcome="silent"}', value: 2}
          - {labels: '{outcome="passed"}', value: 1}
      - expr: sum(belfry:node_failing)
        eval_time: 28m
        exp_samples:
          - {labels: '{}', value: 0}
      - expr: belfry:node_fault
        eval_time: 28m
        exp_samples: []

  - name: a lost rail is no fault of the settings, and outlasts its pod
    interval: 1m
    input_series:
      - {series: 'belfry_rail_lost{instance="bad", pod="old", device="mlx5_0", port="1"}', values: _x3 1x2 stale}
      - {series: 'belfry_revision{instance="bad"}', values: 1x5 stale _x8 1x5}
      - {series: 'belfry_simulated{instance="bad"}', values: 0x5 stale _x8 0x5}
      - {series: 'belfry_verdict{instance="bad", outcome="failed"}', values: 0x2 1x2 stale}
      - {series: 'belfry_verdict_fault{instance="bad", code="device_lost"}', values: _x3 1x2 stale}
      - {series: 'belfry_rail_lost{instance="software", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'belfry_simulated{instance="software"}', values: 1x20}
    alert_rule_test:
      - {alertname: BelfryRailLost, eval_time: 2m, exp_alerts: []}
      - {alertname: BelfryProbeFailing, eval_time: 4m, exp_alerts: []}
      - alertname: BelfryRailLost
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, device: mlx5_0, port: 1}
            exp_annotations:
              summary: "Port 1 of mlx5_0 on bad is expected, and is down or gone."
              runbook: docs/runbook.md#belfryraillost
      - alertname: BelfryRailLost
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, device: mlx5_0, port: 1}
            exp_annotations:
              summary: "Port 1 of mlx5_0 on bad is expected, and is down or gone."
              runbook: docs/runbook.md#belfryraillost
      - {alertname: BelfryRailLost, eval_time: 16m, exp_alerts: []}

  - name: a fault beside a lost rail is still reported
    interval: 1m
    input_series:
      - {series: 'belfry_rail_lost{instance="bad", device="mlx5_0", port="1"}', values: 1x5}
      - {series: 'belfry_simulated{instance="bad"}', values: 0x5}
      - {series: 'belfry_verdict{instance="bad", outcome="failed"}', values: 1x5}
      - {series: 'belfry_verdict_fault{instance="bad", code="doorbell_lost"}', values: 1x5}
    alert_rule_test:
      - alertname: BelfryProbeFailing
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, outcome: failed}
            exp_annotations:
              summary: "A probe has proved a fault in the settings in force on bad."
              runbook: docs/runbook.md#belfryprobefailing

  - name: a rail that stays degraded while its pod is replaced, and not one that retrains for a moment
    interval: 1m
    input_series:
      - {series: 'belfry_rail_degraded{instance="bad", pod="old", device="mlx5_1"}', values: 1x2 stale}
      - {series: 'belfry_rail_degraded{instance="bad", pod="new", device="mlx5_1"}', values: _x3 1x10}
      - {series: 'belfry_rail_degraded{instance="good", device="mlx5_0"}', values: _x2 1x1 stale}
    alert_rule_test:
      - {alertname: BelfryRailDegraded, eval_time: 4m, exp_alerts: []}
      - alertname: BelfryRailDegraded
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: mlx5_1}
            exp_annotations:
              summary: "mlx5_1 on bad is slower than it has been, or keeps going down."
              runbook: docs/runbook.md#belfryraildegraded

  - name: evidence that stays old, and not a turn that was made up
    interval: 1m
    input_series:
      - {series: 'belfry_verdict_stale{instance="bad"}', values: 1x70}
      - {series: 'belfry_verdict_stale{instance="good"}', values: 1x30 0x40}
    alert_rule_test:
      - {alertname: BelfryVerdictStale, eval_time: 59m, exp_alerts: []}
      - alertname: BelfryVerdictStale
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: info, instance: bad}
            exp_annotations:
              summary: "The verdict of bad rests on old probes, so belfry check --strict fails there."
              runbook: docs/runbook.md#belfryverdictstale

  - name: a failure between real nodes, for an hour
    interval: 1m
    input_series:
      - {series: 'belfry_peer_pairs_total{instance="bad", device="mlx5_0", transport="rc_mlx5", outcome="failed", simulated="false"}', values: 0x5 1x70}
      - {series: 'belfry_peer_pairs_total{instance="good", device="mlx5_0", transport="rc_mlx5", outcome="passed", simulated="false"}', values: 0x5 1x70}
      - {series: 'belfry_peer_pairs_total{instance="software", device="mlx5_0", transport="rc_mlx5", outcome="failed", simulated="true"}', values: 0x5 1x70}
    alert_rule_test:
      - {alertname: BelfryPeerFailing, eval_time: 5m, exp_alerts: []}
      - alertname: BelfryPeerFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: mlx5_0, transport: rc_mlx5, simulated: "false"}
            exp_annotations:
              summary: "rc_mlx5 on mlx5_0 of bad could not reach another node."
              runbook: docs/runbook.md#belfrypeerfailing
      - {alertname: BelfryPeerFailing, eval_time: 70m, exp_alerts: []}

  - name: a controller that goes, and not one that never was or is replaced
    interval: 1m
    input_series:
      - {series: 'belfry_controller_leader{instance="first"}', values: _x15 1x5 stale}
      - {series: 'belfry_controller_leader{instance="second"}', values: _x24 1x15 stale}
    alert_rule_test:
      - {alertname: BelfryControllerAbsent, eval_time: 14m, exp_alerts: []}
      - {alertname: BelfryControllerAbsent, eval_time: 35m, exp_alerts: []}
      - alertname: BelfryControllerAbsent
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "No controller answers, so no policy is rolled out."
              runbook: docs/runbook.md#belfrycontrollerabsent

  - name: a node that is dead, unproved or without a rail counts against coverage, and one with no card does not
    interval: 1m
    input_series:
      - {series: 'belfry_verdict{instance="good", outcome="passed"}', values: 1x9}
      - {series: 'belfry_verdict{instance="dead", outcome="passed"}', values: 1x2 stale}
      - {series: 'belfry_revision{instance="dead"}', values: 1x2 stale}
      - {series: 'belfry_revision{instance="no-verdict"}', values: 0x9}
      - {series: 'belfry_verdict{instance="unproved", outcome="inconclusive"}', values: 1x9}
      - {series: 'belfry_verdict{instance="ports-down", outcome="failed"}', values: 1x9}
      - {series: 'belfry_verdict{instance="unprobed", outcome="skipped"}', values: 1x9}
      - {series: 'belfry_device_info{instance="unprobed", device="mlx5_0"}', values: 1x9}
      - {series: 'belfry_verdict{instance="login", outcome="skipped"}', values: 1x9}
    promql_expr_test:
      - expr: sum by (instance) (belfry:node_proved)
        eval_time: 8m
        exp_samples:
          - {labels: '{instance="good"}', value: 1}
          - {labels: '{instance="dead"}', value: 0}
          - {labels: '{instance="no-verdict"}', value: 0}
          - {labels: '{instance="unproved"}', value: 0}
          - {labels: '{instance="ports-down"}', value: 0}
          - {labels: '{instance="unprobed"}', value: 0}
