# The service's configuration on a bare-metal node: /etc/belfry/belfry.yaml. Restart the service after an edit.
# What is commented out shows its default. docs/reference/configuration.md lists every property.
# The modes that UCX gets are not here: belfry config apply sets them.

server:
  # The API. It needs a token; set server.ssl before you open it to a network.
  address: 127.0.0.1
  port: 9476

management:
  server:
    # Health and the scrape, and nothing else. Neither needs a token.
    address: 0.0.0.0
    port: 9477

belfry:
  state-dir: /var/lib/belfry

  publish:
    # Each place is node-local and world-readable, and gets the same revision. A directory that you add must belong to
    # the user belfry, and be in the unit's ReadWritePaths.
    # For containers and other builds of UCX, which the snippets in /usr/share/belfry/jobs bring it to.
    file: /var/lib/belfry-ucx/ucx.conf
    # The distribution's UCX reads this one by itself. The site's own lines in it are kept.
    also: [/etc/ucx/ucx.conf]
    # Set by-environment once those snippets cover every UCX that reads neither file by itself.
    # reaches-jobs: by-itself

  canary:
    # enabled: true
    # On the wall clock, so that all the nodes of a job pay at the same moment.
    # interval: 15m
    # No canary runs while this exists. A prolog can make it, and an epilog remove it.
    inhibit-file: /run/belfry/inhibit-canary
    # Where belfry check looks first.
    verdict-file: /run/belfry/verdict

  # How jobs use a UCX worker: single, serialized or multi. any covers all three.
  # thread-mode: any

  # devices:
  #   include: []
  #   exclude: []
  #   # The rails that must be up. By default each that has ever passed, which a diskless node forgets at boot.
  #   # Give such a node the number of its active ports, such as 8, or their names, such as [mlx5_0, mlx5_1].
  #   expect: []

  # The ucx_info of the UCX that jobs use, or none. By default, the one on the service's PATH.
  # ucx:
  #   info: /usr/bin/ucx_info

  # The least time between two reads of the ports' counters, which only a scrape starts. 0 leaves them to another exporter.
  # ports:
  #   interval: 4500ms

  # With belfry-agent.service enabled, connect to that agent and spawn none.
  # agent:
  #   socket: /run/belfry-agent/agent.sock
