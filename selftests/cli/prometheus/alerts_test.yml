# SPDX-License-Identifier: GPL-2.0
# For promtool: each example alert fires for the sick machine, and none for the well one.
rule_files:
  - ../../../contrib/lockstat-alerts.yml
tests:
  - interval: 1m
    input_series:
      - series: lockstat_wait_seconds_total{instance="sick", type="mutex"}
        values: 0+120x40
      - series: lockstat_wait_seconds_total{instance="well", type="mutex"}
        values: 0+30x40
      - series: lockstat_wait_duration_seconds_count{instance="sick", type="mutex"}
        values: 0+100x40
      - series: lockstat_wait_duration_seconds_bucket{instance="sick", type="mutex", le="4.294967296"}
        values: 0+99x40
      - series: lockstat_wait_duration_seconds_count{instance="well", type="mutex"}
        values: 7+100x40
      - series: lockstat_wait_duration_seconds_bucket{instance="well", type="mutex", le="4.294967296"}
        values: 0+100x40
      - series: lockstat_oldest_wait_seconds{instance="sick"}
        values: 0+0x37 30 90 150
      - series: lockstat_oldest_wait_seconds{instance="well"}
        values: 2+0x40
      - series: lockstat_lost_waits_total{instance="sick", reason="no_slot"}
        values: 0+1x40
      - series: lockstat_lost_waits_total{instance="well", reason="no_slot"}
        values: 5+0x40
      - series: lockstat_capture_running{instance="sick"}
        values: 0+0x40
      - series: lockstat_capture_running{instance="well"}
        values: 1+0x40
      - series: node_textfile_mtime_seconds{instance="sick", file="/a/lockstat.prom"}
        values: 0+0x40
      - series: node_textfile_mtime_seconds{instance="well", file="/a/lockstat.prom"}
        values: 0+60x40
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - labels: '{instance="sick"}'
            value: 6
    alert_rule_test:
      - alertname: KernelLockHang
        eval_time: 37m
      - alertname: KernelLockHang
        eval_time: 38m
        exp_alerts:
          - exp_labels:
              instance: sick
              severity: critical
            exp_annotations:
              summary: A task has been stuck on a kernel lock for 30s.
              description: lockstat_stuck_tasks names the lock, and lockstat-read waiters its owner.
