# Example Prometheus rules for a scrape job named junction. docs/operating.md says what to do.
groups:
  - name: junction
    rules:
      - alert: JunctionWorkerDown
        expr: up{job="junction"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: JunctionLedgerUnreadable
        # These gauges are NaN while PostgreSQL is away, and NaN equals nothing.
        expr: junction_oldest_open_entry_seconds != junction_oldest_open_entry_seconds
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read PostgreSQL."

      - alert: JunctionEntryStaysOpen
        # A write's default timeout is an hour. A transaction that was open for longer counts while it commits.
        expr: max(junction_oldest_open_entry_seconds) > 3900
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: An entry has outlived the default timeout. See `junction history --outcome open`.

      - alert: JunctionEntryUnverifiable
        expr: max(junction_open_entries{waiting_for="unverifiable"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An entry needs its writer or an admin to close it.

      - alert: JunctionWritesWaitForAService
        expr: max by (waiting_for) (junction_open_entries{waiting_for=~"engine|catalog"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Writes wait for the {{ $labels.waiting_for }}. /ready names what is away.

      - alert: JunctionLongTurnWait
        expr: max(junction_longest_turn_wait_seconds) > 600
        labels: {severity: warning}
        annotations:
          summary: A write has waited ten minutes for its table. Its status names the one before it.

      - alert: JunctionRatifyBreakerTripped
        expr: max(junction_ratify_breaker_tripped) == 1
        labels: {severity: critical}
        annotations:
          summary: Ratify holds aborts until an operator has read `junction ratify` and applied it.

      - alert: JunctionManyAborts
        expr: >
          sum(rate(junction_operations_closed_total{outcome="aborted"}[15m]))
          > 0.25 * sum(rate(junction_operations_closed_total[15m]))
          and sum(increase(junction_operations_closed_total{outcome="aborted"}[15m])) > 10
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the writes abort. See `junction history --outcome aborted`.

      - alert: JunctionFenceRefusals
        expr: sum(increase(junction_fence_refusals_total{kind="refused"}[15m])) > 10
        labels: {severity: warning}
        annotations:
          summary: The face refuses commits. An engine is misconfigured, or attempts stall.

      - alert: JunctionSlowStep
        expr: >
          histogram_quantile(0.95, sum by (step, le)
          (rate(junction_step_seconds_bucket{step=~"admit|open|claim|confirm|close"}[10m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The step {{ $labels.step }} is slow. Look at PostgreSQL and the upstream catalog.

      - alert: JunctionDrift
        expr: max by (kind) (junction_drift_tables{kind=~"orphan|phantom"}) > 0
        labels: {severity: warning}
        annotations:
          summary: The index and the upstream catalog differ. See `junction census`.

      - alert: JunctionAuditorDisagrees
        expr: max(junction_auditor_unexplained) > 0
        labels: {severity: warning}
        annotations:
          summary: Spark loaded a table that the gate did not admit. See `junction auditor`.

      - alert: JunctionMaintenanceBehind
        expr: max(junction_maintenance_oldest_due_seconds) > 900
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Tables wait for maintenance. See whether the schedule junction-maintain is paused.

      - alert: JunctionMaintenanceFails
        expr: max(junction_maintenance_tables{state="failing"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Maintenance keeps failing on a table. The workers' logs have the cause.
