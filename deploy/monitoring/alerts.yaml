# Each alert has an entry in the runbook, and a test in alerts-test.yaml.
groups:
  - name: podpool
    rules:
      - alert: PodpoolNoAllocator
        expr: absent(podpool_allocator_active == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No allocator is active, so no request is answered
          runbook: docs/operations.md#podpoolnoallocator

      - alert: PodpoolAllocatorStalled
        expr: sum(rate(podpool_allocator_events_total[2m])) == 0 and max(podpool_allocator_active) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The allocator reads no events, not even its clock's
          runbook: docs/operations.md#podpoolallocatorstalled

      - alert: PodpoolNoLauncher
        expr: absent(podpool_launcher_nodes)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No launcher runs, so no pod is made or deleted
          runbook: docs/operations.md#podpoolnolauncher

      - alert: PodpoolNoReconciler
        expr: absent(podpool_config_version)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No reconciler runs, so config changes have no effect
          runbook: docs/operations.md#podpoolnoreconciler

      - alert: PodpoolConfigNotInForce
        expr: min(podpool_config_in_force) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The watched config is not the one in force
          runbook: docs/operations.md#podpoolconfignotinforce

      - alert: PodpoolConfigProblem
        expr: max(podpool_doctor_findings{level="problem"}) > 0 or max(podpool_namespaces_failing) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The config does not fit its clusters
          runbook: docs/operations.md#podpoolconfigproblem

      - alert: PodpoolClusterRefuses
        expr: |-
          sum by (context) (rate(podpool_launcher_calls_seconds_count{code=~"0|401|403|429|5.."}[10m]))
          / sum by (context) (rate(podpool_launcher_calls_seconds_count[10m])) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the calls to context {{ $labels.context }} fail
          runbook: docs/operations.md#podpoolclusterrefuses

      - alert: PodpoolLongWait
        expr: max by (tenant) (podpool_requests_oldest_seconds) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A request of tenant {{ $labels.tenant }} has waited for over 30 minutes
          runbook: docs/operations.md#podpoollongwait

      - alert: PodpoolRequestsFail
        expr: sum by (cause) (increase(podpool_request_failures_total{cause=~"launch|node-lost"}[15m])) > 2
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Requests keep failing, with cause {{ $labels.cause }}
          runbook: docs/operations.md#podpoolrequestsfail

      - alert: PodpoolDeletionStuck
        expr: sum by (provider, pool) (podpool_nodes_stuck) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Nodes of {{ $labels.provider }}/{{ $labels.pool }} do not go away, and keep their capacity
          runbook: docs/operations.md#podpooldeletionstuck

      - alert: PodpoolStrayNodes
        expr: sum by (provider, pool) (podpool_nodes{state="stray"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.provider }}/{{ $labels.pool }} has pods of which podpool has no record"
          runbook: docs/operations.md#podpoolstraynodes

      - alert: PodpoolEventsRejected
        expr: sum(increase(podpool_allocator_rejected_total[15m])) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A producer keeps sending events that are refused
          runbook: docs/operations.md#podpooleventsrejected

      - alert: PodpoolRunnersNotServed
        expr: max(podpool_runners_unserved_labels) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A CI server cannot be used, or a label's runners keep failing
          runbook: docs/operations.md#podpoolrunnersnotserved

      - alert: PodpoolZuulNotServed
        expr: max(podpool_zuul_leading) == 0 and max(max_over_time(podpool_zuul_leading[1d])) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Zuul was served within the last day, and is not now
          runbook: docs/operations.md#podpoolzuulnotserved
