# A Prometheus for Belfry alone. For one that you have already, take the rule file and the job.
global:
  scrape_interval: 15s

rule_files:
  - belfry-rules.yaml

scrape_configs:
  - job_name: belfry
    metrics_path: /actuator/prometheus
    static_configs:
      # The package serves the scrape on 9477. make run and a plain belfry serve use 9476.
      - targets: ["localhost:9477"]
