# promtool test rules alerts-test.yaml
# Series have a sample a minute. In each test all is well at 20m, and the alert fires at 40m.
rule_files: [alerts.yaml]
tests:
  # The standby takes over at 10m, and fails at 21m.
  - interval: 1m
    input_series:
      - {series: 'podpool_allocator_active{instance="a"}', values: 1x9 0x50}
      - {series: 'podpool_allocator_active{instance="b"}', values: 0x9 1x10 0x40}
    alert_rule_test:
      - {alertname: PodpoolNoAllocator, eval_time: 20m}
      - alertname: PodpoolNoAllocator
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No allocator is active, so no request is answered
              runbook: docs/operations.md#podpoolnoallocator

  - interval: 1m
    input_series:
      - {series: 'podpool_allocator_active', values: 1x60}
      - {series: 'podpool_allocator_events_total', values: 0+60x20 1200x40}
    alert_rule_test:
      - {alertname: PodpoolAllocatorStalled, eval_time: 20m}
      - alertname: PodpoolAllocatorStalled
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The allocator reads no events, not even its clock's
              runbook: docs/operations.md#podpoolallocatorstalled

  - interval: 1m
    input_series:
      - {series: 'podpool_launcher_nodes', values: 0x20 stale}
    alert_rule_test:
      - {alertname: PodpoolNoLauncher, eval_time: 20m}
      - alertname: PodpoolNoLauncher
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No launcher runs, so no pod is made or deleted
              runbook: docs/operations.md#podpoolnolauncher

  - interval: 1m
    input_series:
      - {series: 'podpool_config_version', values: 3x20 stale}
    alert_rule_test:
      - {alertname: PodpoolNoReconciler, eval_time: 20m}
      - alertname: PodpoolNoReconciler
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No reconciler runs, so config changes have no effect
              runbook: docs/operations.md#podpoolnoreconciler

  # A mistake that is put right within minutes does not count.
  - interval: 1m
    input_series:
      - {series: 'podpool_config_in_force', values: 1x16 0 0 0 0 1 0x40}
    alert_rule_test:
      - {alertname: PodpoolConfigNotInForce, eval_time: 20m}
      - alertname: PodpoolConfigNotInForce
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The watched config is not the one in force
              runbook: docs/operations.md#podpoolconfignotinforce

  - interval: 1m
    input_series:
      - {series: 'podpool_doctor_findings{level="ok"}', values: 5x60}
      - {series: 'podpool_doctor_findings{level="problem"}', values: 0x20 1x40}
    alert_rule_test:
      - {alertname: PodpoolConfigProblem, eval_time: 20m}
      - alertname: PodpoolConfigProblem
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The config does not fit its clusters
              runbook: docs/operations.md#podpoolconfigproblem

  # A 404 is no failure.
  - interval: 1m
    input_series:
      - {series: 'podpool_launcher_calls_seconds_count{context="east", code="201"}', values: 0+10x60}
      - {series: 'podpool_launcher_calls_seconds_count{context="east", code="404"}', values: 0+10x60}
      - {series: 'podpool_launcher_calls_seconds_count{context="east", code="503"}', values: 0x20 20+20x40}
    alert_rule_test:
      - {alertname: PodpoolClusterRefuses, eval_time: 20m}
      - alertname: PodpoolClusterRefuses
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, context: east}
            exp_annotations:
              summary: Over a quarter of the calls to context east fail
              runbook: docs/operations.md#podpoolclusterrefuses

  - interval: 1m
    input_series:
      - {series: 'podpool_requests_oldest_seconds{tenant="web"}', values: 300+60x60}
      - {series: 'podpool_requests_oldest_seconds{tenant="docs"}', values: 100x60}
    alert_rule_test:
      - {alertname: PodpoolLongWait, eval_time: 20m}
      - alertname: PodpoolLongWait
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: web}
            exp_annotations:
              summary: A request of tenant web has waited for over 30 minutes
              runbook: docs/operations.md#podpoollongwait

  # Neither one failure nor requesters' own mistakes count.
  - interval: 1m
    input_series:
      - {series: 'podpool_request_failures_total{cause="launch"}', values: 0x10 1x10 2+1x40}
      - {series: 'podpool_request_failures_total{cause="unservable"}', values: 0+5x60}
    alert_rule_test:
      - {alertname: PodpoolRequestsFail, eval_time: 20m}
      - alertname: PodpoolRequestsFail
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, cause: launch}
            exp_annotations:
              summary: Requests keep failing, with cause launch
              runbook: docs/operations.md#podpoolrequestsfail

  - interval: 1m
    input_series:
      - {series: 'podpool_nodes_stuck{provider="main", pool="ci", label="small"}', values: 0x20 1x40}
    alert_rule_test:
      - {alertname: PodpoolDeletionStuck, eval_time: 20m}
      - alertname: PodpoolDeletionStuck
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, provider: main, pool: ci}
            exp_annotations:
              summary: Nodes of main/ci do not go away, and keep their capacity
              runbook: docs/operations.md#podpooldeletionstuck

  - interval: 1m
    input_series:
      - {series: 'podpool_nodes{provider="main", pool="ci", state="ready"}', values: 4x60}
      - {series: 'podpool_nodes{provider="main", pool="ci", state="stray"}', values: _x20 1x40}
    alert_rule_test:
      - {alertname: PodpoolStrayNodes, eval_time: 20m}
      - alertname: PodpoolStrayNodes
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, provider: main, pool: ci}
            exp_annotations:
              summary: main/ci has pods of which podpool has no record
              runbook: docs/operations.md#podpoolstraynodes

  - interval: 1m
    input_series:
      - {series: 'podpool_allocator_rejected_total', values: 0x5 1x15 5+5x40}
    alert_rule_test:
      - {alertname: PodpoolEventsRejected, eval_time: 20m}
      - alertname: PodpoolEventsRejected
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A producer keeps sending events that are refused
              runbook: docs/operations.md#podpooleventsrejected

  # A CI server's restart does not count.
  - interval: 1m
    input_series:
      - {series: 'podpool_runners_unserved_labels', values: 0x5 1x2 0x10 1x20}
    alert_rule_test:
      - {alertname: PodpoolRunnersNotServed, eval_time: 8m}
      - alertname: PodpoolRunnersNotServed
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A CI server cannot be used, or a label's runners keep failing
              runbook: docs/operations.md#podpoolrunnersnotserved

  # An installation that never served Zuul does not count.
  - interval: 1m
    input_series:
      - {series: 'podpool_zuul_leading', values: 0x16 1x5 0x40}
    alert_rule_test:
      - {alertname: PodpoolZuulNotServed, eval_time: 20m}
      - alertname: PodpoolZuulNotServed
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Zuul was served within the last day, and is not now
              runbook: docs/operations.md#podpoolzuulnotserved
