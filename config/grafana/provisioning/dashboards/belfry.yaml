# For /etc/grafana/provisioning/dashboards. Copy the dashboards themselves to the path below.
apiVersion: 1
providers:
  - name: belfry
    folder: Belfry
    type: file
    options:
      path: /var/lib/grafana/dashboards/belfry
