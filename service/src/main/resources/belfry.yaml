server:
  address: 127.0.0.1
  port: 9476
  max-http-request-header-size: 16KB
  tomcat:
    connection-timeout: 20s
    # Each has buffers, and together they must fit the heap. More wait in the kernel, in order.
    max-connections: 1024
    accept-count: 4096
    # It would wake to expire sessions, and there are none.
    background-processor-delay: 0
    threads:
      min-spare: 2

spring:
  application.name: belfry
  main:
    banner-mode: "off"
    log-startup-info: false
  mvc.formcontent.filter.enabled: false
  servlet.multipart.enabled: false
  task.scheduling:
    thread-name-prefix: background-
    # The canary, a look at the devices and an apply can each wait for minutes, and none may hold up the drift watcher.
    pool.size: 8
  web.resources.add-mappings: false

management:
  endpoints.web.exposure.include: health,prometheus
  endpoint.health:
    show-details: when-authorized
    probes.enabled: true
  # Few of the framework's meters matter on a compute node, and several break Prometheus's naming rules.
  metrics.enable:
    all: false
    belfry: true
    process.start.time: true
  observations.enable.all: false

logging:
  # Libraries' messages and exceptions repeat what others sent, so no character in them may drive a terminal.
  pattern.console: >-
    %d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level
    %replace(%msg%n%ex){'[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]', '?'}%nopex
  level:
    root: warn
    dev.belfry: info
    org.springdoc: error
    # Belfry says once what these would repeat at every attempt.
    io.fabric8: error
    io.fabric8.kubernetes.client.informers.impl.cache.Reflector: "off"
    # It repeats, with every bean's name, what the failure report says in plain words.
    org.springframework.boot.web.server.servlet.context: error
