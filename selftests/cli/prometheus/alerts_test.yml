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
      - series: lockstat_lock_wait_seconds_total{instance="sick", lock="a", kind="mutex"}
        values: 0+120x40
      - series: lockstat_lock_wait_seconds_total{instance="well", lock="a", kind="mutex"}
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
            value: 7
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
              description: lockstat-read waiters shows its owner.

  # A lock that turns hot is named, and not one with a greater total from long ago.
  - interval: 1m
    input_series:
      - series: lockstat_lock_wait_seconds_total{lock="rtnl_mutex", kind="mutex"}
        values: 90000+1x20
      - series: lockstat_lock_wait_seconds_total{lock="inode.i_rwsem", kind="rwsem"}
        values: _x10 0+180x10
      - series: lockstat_lock_wait_seconds_total{lock="&kmalloc-192+0x0", kind="mutex"}
        values: _x10 0+120x10
      - series: lockstat_lock_alias{lock="&kmalloc-192+0x0", kind="mutex", alias="eventpoll.mtx"}
        values: 1+0x20
    alert_rule_test:
      - alertname: KernelLockHot
        eval_time: 10m
      - alertname: KernelLockHot
        eval_time: 20m
        exp_alerts:
          - exp_labels: {lock: inode.i_rwsem, kind: rwsem, severity: warning}
            exp_annotations:
              summary: Over 5 minutes, an average of 3.0 tasks waited for the rwsem inode.i_rwsem.
              description: lockstat-read why tells which instance it is, and who holds it.
          - exp_labels: {lock: "&kmalloc-192+0x0", kind: mutex, severity: warning}
            exp_annotations:
              summary: >-
                Over 5 minutes, an average of 2.0 tasks waited for the mutex &kmalloc-192+0x0
                (eventpoll.mtx).
              description: lockstat-read why tells which instance it is, and who holds it.

  # A hang raises one alert, which has the lock's name if there is one.
  - interval: 1m
    input_series:
      - series: lockstat_oldest_wait_seconds{instance="a"}
        values: "30"
      - series: lockstat_stuck_wait_seconds{instance="a", lock="rtnl_mutex", type="mutex", caller="f"}
        values: "30"
      - series: lockstat_stuck_wait_seconds{instance="a", lock="brief", type="mutex", caller="f"}
        values: "2"
      - series: lockstat_oldest_wait_seconds{instance="b"}
        values: "40"
      - series: lockstat_stuck_wait_seconds{instance="b", lock="Unknown", type="mutex", caller="g"}
        values: "40"
    alert_rule_test:
      - alertname: KernelLockHang
        eval_time: 0m
        exp_alerts:
          - exp_labels: {instance: a, lock: rtnl_mutex, type: mutex, caller: f, severity: critical}
            exp_annotations:
              summary: A task has been stuck on rtnl_mutex in f for 30s.
              description: lockstat-read waiters shows its owner.
          - exp_labels: {instance: b, lock: Unknown, type: mutex, caller: g, severity: critical}
            exp_annotations:
              summary: A task has been stuck on a kernel lock in g for 40s.
              description: lockstat-read waiters shows its owner.
