# SPDX-License-Identifier: GPL-2.0
global:
  scrape_interval: 1s
  evaluation_interval: 1s
rule_files:
  - ../../../contrib/lockstat-alerts.yml
scrape_configs:
  - job_name: node
    static_configs:
      - targets: ["127.0.0.1:9100"]
