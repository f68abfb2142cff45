# For /etc/grafana/provisioning/datasources, where Grafana has no Prometheus yet. The dashboards work with any.
apiVersion: 1
datasources:
  - name: Belfry Prometheus
    uid: belfry-prometheus
    type: prometheus
    access: proxy
    url: http://localhost:9090
    jsonData:
      # Prometheus's scrape interval, from which Grafana works out $__rate_interval.
      timeInterval: 15s
