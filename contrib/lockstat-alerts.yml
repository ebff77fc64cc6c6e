# SPDX-License-Identifier: GPL-2.0
# Example rules for Prometheus. Tune the thresholds to the workload.
groups:
  - name: lockstat
    rules:
      - alert: KernelLockContention
        expr: rate(lockstat_wait_seconds_total[5m]) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: On average more than one task is waiting for a {{ $labels.type }}.

      - alert: KernelLockHot
        expr: rate(lockstat_lock_wait_seconds_total[5m]) > 1
        labels:
          severity: warning
        annotations:
          summary: >-
            Over 5 minutes, an average of {{ $value | printf "%.1f" }} tasks waited for the
            {{ $labels.kind }} {{ $labels.lock }}
            {{- range printf "lockstat_lock_alias{instance=%q,lock=%q,kind=%q}"
            $labels.instance $labels.lock $labels.kind | query }} ({{ .Labels.alias }}){{ end }}.
          description: lockstat-read why tells which instance it is, and who holds it.

      - alert: KernelLockLongWait
        expr: >
          increase(lockstat_wait_duration_seconds_count[10m])
          > ignoring (le) increase(lockstat_wait_duration_seconds_bucket{le="4.294967296"}[10m]) + 0.5
        labels:
          severity: warning
        annotations:
          summary: A task waited over 4 seconds for a {{ $labels.type }}.

      # One for each lock and caller; or where those are not known, one for the machine.
      - alert: KernelLockHang
        expr: >
          lockstat_stuck_wait_seconds > 10
          or ignoring (lock, type, caller) lockstat_oldest_wait_seconds > 10
        labels:
          severity: critical
        annotations:
          summary: >-
            A task has been stuck on
            {{ if match "^(|Unknown|.unnamed.)$" $labels.lock }}a kernel lock
            {{- else }}{{ $labels.lock }}{{ end }}
            {{- with $labels.caller }} in {{ . }}{{ end }} for {{ $value | humanizeDuration }}.
          description: lockstat-read waiters shows its owner.

      - alert: LockstatLosingWaits
        expr: increase(lockstat_lost_waits_total[10m]) > 0
        labels:
          severity: info
        annotations:
          summary: Some waits were not counted ({{ $labels.reason }}).

      - alert: LockstatStopped
        expr: lockstat_capture_running == 0
        for: 30m
        labels:
          severity: info
        annotations:
          summary: The standing capture is stopped; run lockstat-read start.

      - alert: LockstatMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?lockstat.prom"} > 300
        labels:
          severity: warning
        annotations:
          summary: The metrics are no longer written; see lockstat-metrics.service.
