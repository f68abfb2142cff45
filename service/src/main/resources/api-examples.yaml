# Recorded from a simulated node by ApiDescriptionTest, with lists cut short. Its timings mean nothing.
GET /api/v1/node:
  A simulated node:
    url: /api/v1/node
    type: application/json
    response:
      hostname: node042
      simulated: true
      kernel: 6.8.0
      memlockBytes: -1
      shutUpBf: false
      cpu:
        arch: x86_64
        ls64: {supported: false, hwcap3: '0x0', reason: 'LS64 is an AArch64 feature, and this CPU is x86_64'}
      libmlx5: {version: 1.24.44.0, release: 44}
      devices:
      - name: mlx5_0
        simulated: true
        boardId: SOFTWARE_MODEL
        firmware: 28.99.0000
        partId: 4129
        pciAddress: 0000:f0:00.0
        pcieLink: 32.0 GT/s PCIe x16
        numaNode: 0
        virtualFunction: false
        managesSwitches: false
        error: null
        blueflameSize: 256
        threadDomain: true
        devx: true
        uar: {blueflame: ok, nonCached: ok}
        ports:
        - number: 1
          state: active
          linkUp: true
          rate: 400 Gb/sec (4X NDR)
          linkLayer: infiniband
          mtu: 4096
          interface: null
          gidIndex: 0
          gids:
          - {index: 0, gid: 'fe80::2:c903:0:1', type: ib, interface: null}
          pkeys:
          - {index: 0, pkey: 32767, fullMember: true}
        transports:
          rc_mlx5:
            available: true
            reason: null
            paths: [devx]
        atomics: {scope: device, masked: true, pcie: false}
        offloads: {umr: true, dmaCopy: false, transpose: true, waitOnData: true}
        dpa: false
        dpaNote: null
        model: ConnectX-7
      ucx:
        path: null
        version: null
        accepted: {}
        files: []
        host: {cpuVendor: null, cpuModel: null, productName: null}
        error: null
      agent: {state: up, supervised: true, pid: 23766, version: 0.3.0, restarts: 0, error: null}
PUT /api/v1/config:
  Set a node-wide mode:
    url: /api/v1/config?comment=rollout
    request: {mmioMode: bf_post_mt}
    type: application/json
    response:
      revision: 1
      changed: true
      dryRun: null
      simulated: true
      settings: {mmioMode: bf_post_mt}
      settingsDigest: 4ad2626c54c94854
      changes:
      - {key: mmioMode, from: null, to: bf_post_mt}
      verify: quick
      verified: true
      effective:
        transports:
          rc_mlx5:
            mmioMode:
              value: bf_post_mt
              source: {kind: node, variable: UCX_IB_MMIO_MODE}
              shadows: []
              resolved:
              - {device: mlx5_0, path: verbs, threadMode: single, value: bf_post_mt, reason: set explicitly}
              honouredByUcx: null
            bfCopyMode:
              value: auto
              source: {kind: default}
              shadows: []
              resolved:
              - {device: null, path: null, threadMode: null, value: generic, reason: 'st64b needs an AArch64 CPU, and this
                  one is x86_64'}
              honouredByUcx: null
        findings:
        - code: ignored_by_transport
          severity: info
          message: rc_gda always uses db, and ignores bf_post_mt.
          fix: 'Nothing to do: the other transports use it.'
          where: {key: mmioMode, transport: rc_gda}
      findings:
      - code: ignored_by_transport
        severity: info
        message: rc_gda always uses db, and ignores bf_post_mt.
        fix: 'Nothing to do: the other transports use it.'
        where: {key: mmioMode, transport: rc_gda}
      probes:
      - outcome: passed
        reason: null
        simulated: true
        device: mlx5_0
        port: 1
        transport: rc_mlx5
        path: verbs
        mmioMode: bf_post_mt
        bfCopyMode: generic
        relaxedOrdering: false
        coverage: quick
        posted: 2048
        completed: 2048
        doorbells: 2048
        blueflamePosts: 1981
        errors: 0
        bytesChecked: 905328
        covered: {largestBytes: 65536, memlockLimited: false}
        durationNs: 23027625
        postCostNs: 104.0
        messagesPerSecond: 2045783.0
        latency:
          count: 128
          sumNs: 227127
          minNs: 851
          p50Ns: 922
          p90Ns: 1202
          p99Ns: 33400
          maxNs: 55493
          buckets:
          - {leNs: 1024, count: 107}
        findings: []
      readBack:
        rc_mlx5: {status: not_observable, detail: no UCX is installed}
      keyReadBack: {}
      ucxTraffic: []
      ucxEndpoint:
        outcome: skipped
        reason: no UCX is installed
        lanes: []
      otherBuilds: []
      extent:
        required: 5
        passed: 5
        missing: []
      file: /var/lib/belfry/ucx/ucx.conf
PATCH /api/v1/config:
  Override one transport:
    url: /api/v1/config
    request:
      transports:
        rc_mlx5: {mmioMode: db}
    type: application/json
    response:
      revision: 2
      changed: true
      dryRun: null
      simulated: true
      settings:
        mmioMode: bf_post_mt
        transports:
          rc_mlx5: {mmioMode: db}
      settingsDigest: f4737e476bf1f6aa
      changes:
      - {key: transports.rc_mlx5.mmioMode, from: null, to: db}
      verify: quick
      verified: true
      effective:
        transports:
          rc_mlx5:
            mmioMode:
              value: db
              source: {kind: transport, variable: UCX_RC_MLX5_MMIO_MODE}
              shadows:
              - value: bf_post_mt
                source: {kind: node, variable: UCX_IB_MMIO_MODE}
              resolved:
              - {device: mlx5_0, path: verbs, threadMode: single, value: bf_post_mt, reason: 'ud_mlx5 sets up the shared register
                  first, so its mode wins over db'}
              honouredByUcx: null
            bfCopyMode:
              value: auto
              source: {kind: default}
              shadows: []
              resolved:
              - {device: null, path: null, threadMode: null, value: generic, reason: 'st64b needs an AArch64 CPU, and this
                  one is x86_64'}
              honouredByUcx: null
        findings:
        - code: shared_register
          severity: warning
          message: 'rc_mlx5 on mlx5_0: where UCX falls back from DEVX to verbs, it shares a register with ud_mlx5, whose bf_post_mt
            wins over its db.'
          fix: Give ud_mlx5 the same MMIO mode, or keep jobs on DEVX (UCX_IB_MLX5_DEVX=yes), where each mode has its own register.
          where: {key: mmioMode, transport: rc_mlx5, device: mlx5_0}
      findings:
      - code: shared_register
        severity: warning
        message: 'rc_mlx5 on mlx5_0: where UCX falls back from DEVX to verbs, it shares a register with ud_mlx5, whose bf_post_mt
          wins over its db.'
        fix: Give ud_mlx5 the same MMIO mode, or keep jobs on DEVX (UCX_IB_MLX5_DEVX=yes), where each mode has its own register.
        where: {key: mmioMode, transport: rc_mlx5, device: mlx5_0}
      probes:
      - outcome: passed
        reason: null
        simulated: true
        device: mlx5_0
        port: 1
        transport: rc_mlx5
        path: verbs
        mmioMode: db
        bfCopyMode: generic
        relaxedOrdering: false
        coverage: quick
        posted: 2048
        completed: 2048
        doorbells: 2048
        blueflamePosts: 0
        errors: 0
        bytesChecked: 905328
        covered: {largestBytes: 65536, memlockLimited: false}
        durationNs: 22666452
        postCostNs: 181.0
        messagesPerSecond: 203924.0
        latency:
          count: 128
          sumNs: 362640
          minNs: 871
          p50Ns: 921
          p90Ns: 1042
          p99Ns: 13220
          maxNs: 225597
          buckets:
          - {leNs: 1024, count: 113}
        findings: []
      readBack:
        rc_mlx5: {status: not_observable, detail: no UCX is installed}
      keyReadBack: {}
      ucxTraffic: []
      ucxEndpoint:
        outcome: skipped
        reason: no UCX is installed
        lanes: []
      otherBuilds: []
      extent:
        required: 6
        passed: 6
        missing: []
      file: /var/lib/belfry/ucx/ucx.conf
GET /api/v1/config:
  The settings:
    url: /api/v1/config
    type: application/json
    response:
      revision: 2
      settingsDigest: f4737e476bf1f6aa
      settings:
        mmioMode: bf_post_mt
        transports:
          rc_mlx5: {mmioMode: db}
      file: /var/lib/belfry/ucx/ucx.conf
GET /api/v1/config/effective:
  For one thread:
    url: /api/v1/config/effective?threadMode=single
    type: application/json
    response:
      transports:
        rc_mlx5:
          mmioMode:
            value: db
            source: {kind: transport, variable: UCX_RC_MLX5_MMIO_MODE}
            shadows:
            - value: bf_post_mt
              source: {kind: node, variable: UCX_IB_MMIO_MODE}
            resolved:
            - {device: mlx5_0, path: verbs, threadMode: single, value: bf_post_mt, reason: 'ud_mlx5 sets up the shared register
                first, so its mode wins over db'}
            honouredByUcx: null
          bfCopyMode:
            value: auto
            source: {kind: default}
            shadows: []
            resolved:
            - {device: null, path: null, threadMode: null, value: generic, reason: 'st64b needs an AArch64 CPU, and this one
                is x86_64'}
            honouredByUcx: null
      findings:
      - code: shared_register
        severity: warning
        message: 'rc_mlx5 on mlx5_0: where UCX falls back from DEVX to verbs, it shares a register with ud_mlx5, whose bf_post_mt
          wins over its db.'
        fix: Give ud_mlx5 the same MMIO mode, or keep jobs on DEVX (UCX_IB_MLX5_DEVX=yes), where each mode has its own register.
        where: {key: mmioMode, transport: rc_mlx5, device: mlx5_0}
GET /api/v1/ucx/keys:
  One key:
    url: /api/v1/ucx/keys?match=UCX_NET_DEVICES
    type: application/json
    response:
      ucxVersion: '1.22'
      installed: false
      keys:
      - name: UCX_NET_DEVICES
        syntax: all, or names with commas between; name[0-3] is four, and a leading ^ excludes
        values: [all]
        list: true
        byDefault: all
        value: all
        source: {kind: default}
        shadows: []
        inherits: []
        sets: []
        aliasOf: null
        unsafe: false
        help: null
      findings: []
GET /api/v1/config/export:
  As yaml:
    url: /api/v1/config/export?format=yaml
    type: application/yaml
    response: |
      mmioMode: bf_post_mt
      transports:
        rc_mlx5:
          mmioMode: db
  As ucx.conf:
    url: /api/v1/config/export?format=ucx.conf
    type: text/plain
    response: |
      [Belfry managed settings]
      UCX_IB_MMIO_MODE=bf_post_mt
      UCX_RC_MLX5_MMIO_MODE=db
  As json:
    url: /api/v1/config/export?format=json
    type: application/json
    response:
      mmioMode: bf_post_mt
      transports:
        rc_mlx5: {mmioMode: db}
GET /api/v1/status:
  A healthy node:
    url: /api/v1/status
    type: application/json
    response:
      simulated: true
      revision: 2
      settingsDigest: f4737e476bf1f6aa
      settings:
        mmioMode: bf_post_mt
        transports:
          rc_mlx5: {mmioMode: db}
      appliedAt: '2026-12-29T03:30:15.334Z'
      author: admin
      verified: true
      file: /var/lib/belfry/ucx/ucx.conf
      siteKeys: {UCX_RNDV_THRESH: '8192'}
      drifted: false
      verdict:
        outcome: passed
        since: '2026-12-29T03:30:14.990Z'
        probedAt: '2026-12-29T03:30:15.153Z'
        stale: false
        degraded: false
        required: 6
        passed: 6
        missing: []
        lost: []
        at: '2026-12-29T03:30:15.321Z'
        revision: 2
        simulated: true
        findings: []
      agent: {state: up, supervised: true, pid: 23766, version: 0.3.0, restarts: 0, error: null}
      node:
        hostname: node042
        simulated: true
        kernel: 6.8.0
        memlockBytes: -1
        shutUpBf: false
        cpu:
          arch: x86_64
          ls64: {supported: false, hwcap3: '0x0', reason: 'LS64 is an AArch64 feature, and this CPU is x86_64'}
        libmlx5: {version: 1.24.44.0, release: 44}
        devices:
        - name: mlx5_0
          simulated: true
          boardId: SOFTWARE_MODEL
          firmware: 28.99.0000
          partId: 4129
          pciAddress: 0000:f0:00.0
          pcieLink: 32.0 GT/s PCIe x16
          numaNode: 0
          virtualFunction: false
          managesSwitches: false
          error: null
          blueflameSize: 256
          threadDomain: true
          devx: true
          uar: {blueflame: ok, nonCached: ok}
          ports:
          - number: 1
            state: active
            linkUp: true
            rate: 400 Gb/sec (4X NDR)
            linkLayer: infiniband
            mtu: 4096
            interface: null
            gidIndex: 0
            gids:
            - {index: 0, gid: 'fe80::2:c903:0:1', type: ib, interface: null}
            pkeys:
            - {index: 0, pkey: 32767, fullMember: true}
          transports:
            rc_mlx5:
              available: true
              reason: null
              paths: [devx]
          atomics: {scope: device, masked: true, pcie: false}
          offloads: {umr: true, dmaCopy: false, transpose: true, waitOnData: true}
          dpa: false
          dpaNote: null
          model: ConnectX-7
        ucx:
          path: null
          version: null
          accepted: {}
          files: []
          host: {cpuVendor: null, cpuModel: null, productName: null}
          error: null
        agent: {state: up, supervised: true, pid: 23766, version: 0.3.0, restarts: 0, error: null}
      findings: []
      standing: []
GET /api/v1/revisions:
  The newest revision:
    url: /api/v1/revisions?limit=1
    type: application/json
    response:
      items:
      - revision: 2
        createdAt: '2026-12-29T03:30:15.334Z'
        author: admin
        user: null
        comment: null
        settings:
          mmioMode: bf_post_mt
          transports:
            rc_mlx5: {mmioMode: db}
        settingsDigest: f4737e476bf1f6aa
        changes:
        - {key: transports.rc_mlx5.mmioMode, from: null, to: db}
        verify: quick
        verified: true
        forced: false
        restoredFrom: null
        simulated: true
      nextBefore: 2
GET /api/v1/revisions/{n}:
  With its proof:
    url: /api/v1/revisions/1
    type: application/json
    response:
      revision: 1
      createdAt: '2026-12-29T03:30:14.962Z'
      author: admin
      user: null
      comment: rollout
      settings: {mmioMode: bf_post_mt}
      settingsDigest: 4ad2626c54c94854
      changes:
      - {key: mmioMode, from: null, to: bf_post_mt}
      verify: quick
      verified: true
      forced: false
      restoredFrom: null
      simulated: true
      proof:
        probes:
        - outcome: passed
          reason: null
          simulated: true
          device: mlx5_0
          port: 1
          transport: rc_mlx5
          path: verbs
          mmioMode: bf_post_mt
          bfCopyMode: generic
          relaxedOrdering: false
          coverage: quick
          posted: 2048
          completed: 2048
          doorbells: 2048
          blueflamePosts: 1981
          errors: 0
          bytesChecked: 905328
          covered: {largestBytes: 65536, memlockLimited: false}
          durationNs: 23027625
          postCostNs: 104.0
          messagesPerSecond: 2045783.0
          latency:
            count: 128
            sumNs: 227127
            minNs: 851
            p50Ns: 922
            p90Ns: 1202
            p99Ns: 33400
            maxNs: 55493
            buckets:
            - {leNs: 1024, count: 107}
          findings: []
        readBack:
          rc_mlx5: {status: not_observable, detail: no UCX is installed}
        keyReadBack: {}
        ucxTraffic: []
        ucxEndpoint:
          outcome: skipped
          reason: no UCX is installed
          lanes: []
        otherBuilds: []
        extent:
          required: 5
          passed: 5
          missing: []
        findings:
        - code: ignored_by_transport
          severity: info
          message: rc_gda always uses db, and ignores bf_post_mt.
          fix: 'Nothing to do: the other transports use it.'
          where: {key: mmioMode, transport: rc_gda}
        node:
          hostname: node042
          simulated: true
          kernel: 6.8.0
          memlockBytes: -1
          shutUpBf: false
          cpu:
            arch: x86_64
            ls64: {supported: false, hwcap3: '0x0', reason: 'LS64 is an AArch64 feature, and this CPU is x86_64'}
          libmlx5: {version: 1.24.44.0, release: 44}
          devices:
          - name: mlx5_0
            simulated: true
            boardId: SOFTWARE_MODEL
            firmware: 28.99.0000
            partId: 4129
            pciAddress: 0000:f0:00.0
            pcieLink: 32.0 GT/s PCIe x16
            numaNode: 0
            virtualFunction: false
            managesSwitches: false
            error: null
            blueflameSize: 256
            threadDomain: true
            devx: true
            uar: {blueflame: ok, nonCached: ok}
            ports:
            - number: 1
              state: active
              linkUp: true
              rate: 400 Gb/sec (4X NDR)
              linkLayer: infiniband
              mtu: 4096
              interface: null
              gidIndex: 0
              gids:
              - {index: 0, gid: 'fe80::2:c903:0:1', type: ib, interface: null}
              pkeys:
              - {index: 0, pkey: 32767, fullMember: true}
            transports:
              rc_mlx5:
                available: true
                reason: null
                paths: [devx]
            atomics: {scope: device, masked: true, pcie: false}
            offloads: {umr: true, dmaCopy: false, transpose: true, waitOnData: true}
            dpa: false
            dpaNote: null
            model: ConnectX-7
          ucx:
            path: null
            version: null
            accepted: {}
            files: []
            host: {cpuVendor: null, cpuModel: null, productName: null}
            error: null
          agent: {state: up, supervised: true, pid: 23766, version: 0.3.0, restarts: 0, error: null}
GET /api/v1/revisions/rollback-target:
  After two applies:
    url: /api/v1/revisions/rollback-target
    type: application/json
    response: {revision: 1, current: 2, undoesRollback: false, furtherBack: null}
POST /api/v1/revisions/{n}/restore:
  In an emergency:
    url: /api/v1/revisions/1/restore?force=true
    type: application/json
    response:
      revision: 3
      changed: true
      dryRun: null
      simulated: true
      settings: {mmioMode: bf_post_mt}
      settingsDigest: 4ad2626c54c94854
      changes:
      - {key: transports.rc_mlx5.mmioMode, from: db, to: null}
      verify: none
      verified: false
      effective:
        transports:
          rc_mlx5:
            mmioMode:
              value: bf_post_mt
              source: {kind: node, variable: UCX_IB_MMIO_MODE}
              shadows: []
              resolved:
              - {device: mlx5_0, path: verbs, threadMode: single, value: bf_post_mt, reason: set explicitly}
              honouredByUcx: null
            bfCopyMode:
              value: auto
              source: {kind: default}
              shadows: []
              resolved:
              - {device: null, path: null, threadMode: null, value: generic, reason: 'st64b needs an AArch64 CPU, and this
                  one is x86_64'}
              honouredByUcx: null
        findings:
        - code: ignored_by_transport
          severity: info
          message: rc_gda always uses db, and ignores bf_post_mt.
          fix: 'Nothing to do: the other transports use it.'
          where: {key: mmioMode, transport: rc_gda}
      findings:
      - code: ignored_by_transport
        severity: info
        message: rc_gda always uses db, and ignores bf_post_mt.
        fix: 'Nothing to do: the other transports use it.'
        where: {key: mmioMode, transport: rc_gda}
      probes: []
      readBack: {}
      keyReadBack: {}
      ucxTraffic: []
      ucxEndpoint:
        outcome: skipped
        reason: no probe was asked for
        lanes: []
      otherBuilds: []
      extent: null
      file: /var/lib/belfry/ucx/ucx.conf
POST /api/v1/runs:
  doorbell:
    url: /api/v1/runs?wait=true
    request: {kind: doorbell, transport: dc_mlx5, mmioMode: bf_post}
    type: application/json
    response:
      id: 1
      kind: doorbell
      state: finished
      outcome: passed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:15.869Z'
      finishedAt: '2026-12-29T03:30:15.943Z'
      findings: []
      result:
        transport: dc_mlx5
        mmioMode: bf_post
        bfCopyMode: generic
        posted: 4096
        completed: 4096
        doorbells: 4096
        probes:
        - outcome: passed
          reason: null
          simulated: true
          device: mlx5_0
          port: 1
          transport: dc_mlx5
          path: verbs
          mmioMode: bf_post
          bfCopyMode: generic
          relaxedOrdering: false
          coverage: quick
          posted: 2048
          completed: 2048
          doorbells: 2048
          blueflamePosts: 2048
          errors: 0
          bytesChecked: 890359
          covered: {largestBytes: 65536, memlockLimited: false}
          durationNs: 20025418
          postCostNs: 79.0
          messagesPerSecond: 1429737.0
          latency:
            count: 128
            sumNs: 313694
            minNs: 1041
            p50Ns: 1182
            p90Ns: 1352
            p99Ns: 29594
            maxNs: 104737
            buckets:
            - {leNs: 2048, count: 125}
          findings: []
  write_combining:
    url: /api/v1/runs?wait=true
    request: {kind: write_combining}
    type: application/json
    response:
      id: 2
      kind: write_combining
      state: finished
      outcome: passed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:16.006Z'
      finishedAt: '2026-12-29T03:30:16.106Z'
      findings: []
      result:
        devices:
        - outcome: passed
          reason: null
          simulated: true
          device: mlx5_0
          control: {mmioMode: db, bfCopyMode: generic, posts: 1016, combined: 0, share: 0.0}
          copies:
          - {mmioMode: bf_post_mt, bfCopyMode: generic, posts: 1016, combined: 1016, share: 1.0}
          findings: []
  atomics:
    url: /api/v1/runs?wait=true
    request: {kind: atomics, transport: rc_mlx5}
    type: application/json
    response:
      id: 3
      kind: atomics
      state: finished
      outcome: passed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:16.175Z'
      finishedAt: '2026-12-29T03:30:16.266Z'
      findings:
      - code: simulated_timings
        severity: info
        message: These figures are simulated, and mean nothing for hardware.
        fix: Run it on a node with a real card.
        where: {}
      result:
        probes:
        - outcome: passed
          reason: null
          simulated: true
          device: mlx5_0
          transport: rc_mlx5
          mmioMode: bf_post_mt
          bfCopyMode: generic
          posted: 1954
          scope: device
          resultByteOrder: host
          checks:
          - {name: compare_swap_hit, outcome: passed, reason: null, bytes: 8, blocks: 1}
          contention: {queuePairs: 4, counterExpected: 1024, counterTotal: 1024, lockExpected: 64, lockTotal: 64, lockRetries: 530}
          latency:
            count: 128
            sumNs: 165089
            minNs: 1132
            p50Ns: 1242
            p90Ns: 1412
            p99Ns: 1883
            maxNs: 1913
            buckets:
            - {leNs: 2048, count: 128}
          operation: null
          findings: []
  all_to_all:
    url: /api/v1/runs?wait=true
    request:
      kind: all_to_all
      ranks: [4]
      blockBytes: [512]
    type: application/json
    response:
      id: 4
      kind: all_to_all
      state: finished
      outcome: passed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:16.391Z'
      finishedAt: '2026-12-29T03:30:16.462Z'
      findings:
      - code: simulated_timings
        severity: info
        message: These figures are simulated, and mean nothing for hardware.
        fix: Run it on a node with a real card.
        where: {}
      result:
        conditions: {relaxedOrdering: false, adaptiveRouting: false, pcieAtomics: false}
        flags: {umr: 8, transpose: 0, write: 32, fetchAdd: 0, waitOnData: 8}
        points:
        - outcome: passed
          reason: null
          simulated: true
          device: mlx5_0
          ranks: 4
          blockBytes: 512
          iterations: 16
          mmioMode: bf_post_mt
          bfCopyMode: generic
          posted: 960
          bytesChecked: 131072
          phases: {umrNs: 560208, exchangeNs: 123278, waitOnDataNs: 231987}
          totalNs: 915473
          umrWaitNs: 243343
          umrWaitShare: 0.26581122545394564
          findings: []
          umrWaitOverLimit: true
  tune:
    url: /api/v1/runs?wait=true
    request: {kind: tune, transport: rc_mlx5, objective: latency, messages: 16}
    type: application/json
    response:
      id: 5
      kind: tune
      state: finished
      outcome: passed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:16.569Z'
      finishedAt: '2026-12-29T03:30:16.749Z'
      findings:
      - code: simulated_timings
        severity: info
        message: These figures are simulated, and mean nothing for hardware.
        fix: Run it on a node with a real card.
        where: {}
      result:
        device: mlx5_0
        simulated: true
        objective: latency
        unit: ns
        rounds: 64
        seed: 1677692432
        transports:
        - transport: rc_mlx5
          outcome: passed
          conclusion: no measurable difference.
          cpu: 1
          nearDevice: true
          candidates:
          - mmioMode: bf_post
            bfCopyMode: generic
            value: {median: 1132.0, low: 1122.0, high: 1142.0}
            gain: {median: 0.012491007880162885, low: 0.0, high: 0.03442340791738385}
            standing: no_difference
        summary: no measurable difference
        recommendation: null
GET /api/v1/runs:
  The newest run:
    url: /api/v1/runs?limit=1
    type: application/json
    response:
      items:
      - id: 5
        kind: tune
        state: finished
        outcome: passed
        simulated: true
        progress: 1.0
        author: admin
        createdAt: '2026-12-29T03:30:16.569Z'
        finishedAt: '2026-12-29T03:30:16.749Z'
        findings:
        - code: simulated_timings
          severity: info
          message: These figures are simulated, and mean nothing for hardware.
          fix: Run it on a node with a real card.
          where: {}
        result: null
      nextBefore: 5
GET /api/v1/runs/{id}:
  A finished run:
    url: /api/v1/runs/2
    type: application/json
    response:
      id: 2
      kind: write_combining
      state: finished
      outcome: passed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:16.006Z'
      finishedAt: '2026-12-29T03:30:16.106Z'
      findings: []
      result:
        devices:
        - outcome: passed
          reason: null
          simulated: true
          device: mlx5_0
          control: {mmioMode: db, bfCopyMode: generic, posts: 1016, combined: 0, share: 0.0}
          copies:
          - {mmioMode: bf_post_mt, bfCopyMode: generic, posts: 1016, combined: 1016, share: 1.0}
          findings: []
DELETE /api/v1/runs/{id}:
  A run that had already ended:
    url: /api/v1/runs/2
    type: application/json
    response:
      id: 2
      kind: write_combining
      state: finished
      outcome: passed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:16.006Z'
      finishedAt: '2026-12-29T03:30:16.106Z'
      findings: []
      result:
        devices:
        - outcome: passed
          reason: null
          simulated: true
          device: mlx5_0
          control: {mmioMode: db, bfCopyMode: generic, posts: 1016, combined: 0, share: 0.0}
          copies:
          - {mmioMode: bf_post_mt, bfCopyMode: generic, posts: 1016, combined: 1016, share: 1.0}
          findings: []
POST /api/v1/peer/offers:
  One queue, under a candidate:
    url: /api/v1/peer/offers
    request:
      settings: {mmioMode: db}
      transport: rc_mlx5
      waitSeconds: 5
    type: application/json
    response:
      run: 6
      node: node042
      simulated: true
      oneDevice: false
      expiresAt: '2026-12-29T03:32:43.142Z'
      rails:
      - device: mlx5_0
        port: 1
        linkLayer: infiniband
        position: 0
        gid: fe80::2:c903:0:801
        queues:
        - transport: rc_mlx5
          auxiliary: false
          address: {version: 1, transport: rc_mlx5, linkLayer: infiniband, lid: 513, gid: 'fe80::2:c903:0:801', gidType: ib,
            pkey: 32767, fullMember: true, mtu: 4096, queue: 1933312, meetingQueue: 1933313, buffer: '0x7f61d140f000', key: 6400,
            nonce: '0xcb49c8e0eb3852dc'}
      job: {reason: belfry.ucx.info is none}
POST /api/v1/peer/offers/{run}/connect:
  To a node in another partition:
    url: /api/v1/peer/offers/6/connect?wait=true
    request:
      run: 12
      node: node043
      simulated: true
      oneDevice: false
      expiresAt: '2026-12-29T03:22:00Z'
      rails:
      - device: mlx5_0
        port: 1
        linkLayer: infiniband
        position: 0
        gid: fe80::2:c903:1:1
        queues:
        - transport: rc_mlx5
          auxiliary: false
          address: {version: 1, transport: rc_mlx5, linkLayer: infiniband, lid: 20000, gid: 'fe80::2:c903:1:1', gidType: ib,
            pkey: 1, fullMember: true, mtu: 4096, queue: 4660, meetingQueue: 4661, buffer: '0x7f0000001000', key: 8704, nonce: '0xfedcba9876543210'}
    type: application/json
    response:
      id: 6
      kind: peer
      state: finished
      outcome: failed
      simulated: true
      progress: 1.0
      author: admin
      createdAt: '2026-12-29T03:30:43.142Z'
      finishedAt: '2026-12-29T03:30:43.394Z'
      findings:
      - code: peer_unreachable
        severity: error
        message: node043 mlx5_0:1 (fe80::2:c903:1:1) and node042 mlx5_0:1 (fe80::2:c903:0:801) do not reach each other on rc_mlx5.
          They differ in partition (0x0001 and 0x7fff).
        fix: 'Make the two ends agree: in their settings (UCX_IB_GID_INDEX, UCX_IB_PKEY, UCX_IB_PATH_MTU), or on the fabric.'
        where: {device: mlx5_0}
      result:
        node: node042
        peer: node043
        pairs:
        - device: mlx5_0
          port: 1
          peerDevice: mlx5_0
          peerPort: 1
          transport: rc_mlx5
          outcome: failed
          reason: 'UCX would not connect the two ports: they share no partition of which either is a full member.'
          simulated: true
          differences: [pkey]
          sent: 0
          received: 0
          bytesChecked: 0
        job: {outcome: inconclusive, reason: 'node042 could not start the trial job: belfry.ucx.info is none.', lanes: []}
GET /api/v1/peer/offers/{run}/against/{inForce}:
  A pair that never worked:
    url: /api/v1/peer/offers/6/against/6
    type: application/json
    response:
      outcome: skipped
      simulated: true
      findings:
      - code: peer_unreachable
        severity: warning
        message: node043 mlx5_0:1 (fe80::2:c903:1:1) and node042 mlx5_0:1 (fe80::2:c903:0:801) do not reach each other on rc_mlx5.
          They differ in partition (0x0001 and 0x7fff). That does not work under the settings in force either.
        fix: 'Make the two ends agree: in their settings (UCX_IB_GID_INDEX, UCX_IB_PKEY, UCX_IB_PATH_MTU), or on the fabric.'
        where: {device: mlx5_0}
POST /api/v1/explain:
  A file beats the environment:
    url: /api/v1/explain
    request:
      env: {UCX_IB_MMIO_MODE: db}
      files:
      - path: /etc/ucx/ucx.conf
        text: |
          UCX_RC_MLX5_MMIO_MODE=bf_post_mt
      ucxVersion: '1.22'
      threadMode: single
    type: application/json
    response:
      transports:
        rc_mlx5:
          mmioMode:
            value: bf_post_mt
            source: {kind: file, variable: UCX_RC_MLX5_MMIO_MODE, file: /etc/ucx/ucx.conf, line: 1}
            shadows:
            - value: db
              source: {kind: env, variable: UCX_IB_MMIO_MODE}
            resolved:
            - {device: mlx5_0, path: verbs, threadMode: single, value: db, reason: 'ud_mlx5 sets up the shared register first,
                so its mode wins over bf_post_mt'}
            honouredByUcx: true
          bfCopyMode:
            value: auto
            source: {kind: default}
            shadows: []
            resolved:
            - {device: null, path: null, threadMode: null, value: generic, reason: 'st64b needs an AArch64 CPU, and this one
                is x86_64'}
            honouredByUcx: false
      keys: []
      unopened: []
      findings:
      - code: shared_register
        severity: warning
        message: 'rc_mlx5 on mlx5_0: where UCX falls back from DEVX to verbs, it shares a register with ud_mlx5, whose db
          wins over its bf_post_mt.'
        fix: Give ud_mlx5 the same MMIO mode, or keep jobs on DEVX (UCX_IB_MLX5_DEVX=yes), where each mode has its own register.
        where: {key: mmioMode, transport: rc_mlx5, device: mlx5_0}
      ucxVersion: '1.22'
      files: [/etc/ucx/ucx.conf]
      simulated: true
POST /api/v1/chains/check:
  A missing fence:
    url: /api/v1/chains/check
    request:
      wqes:
      - {id: t, op: transpose, qp: rdma}
      - id: w
        op: rdma_write
        qp: rdma
        consumes: [t]
        flags: '0x00'
    type: application/json
    response:
      conditions: {relaxedOrdering: false, adaptiveRouting: false, pcieAtomics: false}
      wqes:
      - {id: t, op: transpose, qp: rdma, flags: '0x00', fence: none, completion: false, reason: It consumes nothing., inferred: false,
        supplied: null}
      findings:
      - code: missing_fence
        severity: error
        message: 'w: with 0x00 it can overtake t, since a UMR or a transpose runs beside the WQEs after it.'
        fix: Use 0x20.
        where: {line: 1, key: w}
      note: Rules marked inferred are reasoned from what drivers do, and were not tried on a card. The software NIC models
        these same rules, so a pass there does not confirm them.
GET /api/v1/doctor:
  A simulated node:
    url: /api/v1/doctor
    type: application/json
    response:
      findings:
      - code: file_not_read
        severity: warning
        message: The mode of /var/lib keeps other users' jobs from reading /var/lib/belfry/ucx/ucx.conf.
        fix: Set belfry.publish.file to a file that everyone can read.
        where: {}
      simulated: true
GET /api/v1/cxl:
  Accelerators and memory:
    url: /api/v1/cxl
    type: application/json
    response:
      devices:
      - address: '0000:01:00.0'
        type: '3'
        reason: null
        ids: 1234:5678
        classCode: '0x050210'
        numaNode: 1
        dvsecRevision: 1
        capable: {cache: false, io: true, mem: true}
        enabled: {cache: false, io: true, mem: true}
        negotiated: {cache: false, io: true, mem: true}
        viral: false
        cacheBytes: null
        ranges:
        - {number: 1, base: '0x2000000000', sizeBytes: 17179869184, active: true, media: volatile, memoryClass: dram}
        link:
          capable:
            protocols: {cache: false, io: true, mem: true}
            virtualHierarchy: false
            multiLogicalDevice: false
            latencyOptimisedFlit: false
            portBasedRouting: false
          enabled:
            protocols: {cache: false, io: true, mem: true}
            virtualHierarchy: false
            multiLogicalDevice: false
            latencyOptimisedFlit: false
            portBasedRouting: false
          negotiated:
            protocols: {cache: false, io: true, mem: true}
            virtualHierarchy: false
            multiLogicalDevice: false
            latencyOptimisedFlit: false
            portBasedRouting: false
          flitBytes: 256
          maximum: {gigatransfers: 32.0, lanes: 16}
          current: {gigatransfers: 16.0, lanes: 8}
        errors: {correctable: null, nonFatal: null, fatal: null, internal: null}
        backInvalidate: unknown
        backInvalidateReason: Nothing that could be read rules it out, and only the kernel can confirm it.
        memdev: {name: mem0, address: '0000:01:00.0', firmware: '1.2', serial: null, ramBytes: 17179869184, pmemBytes: 0}
      bridges:
      - address: '0000:00:01.0'
        ids: 1234:5678
        link:
          capable:
            protocols: {cache: true, io: true, mem: true}
            virtualHierarchy: false
            multiLogicalDevice: false
            latencyOptimisedFlit: false
            portBasedRouting: false
          enabled:
            protocols: {cache: true, io: true, mem: true}
            virtualHierarchy: false
            multiLogicalDevice: false
            latencyOptimisedFlit: false
            portBasedRouting: false
          negotiated:
            protocols: {cache: false, io: true, mem: true}
            virtualHierarchy: false
            multiLogicalDevice: false
            latencyOptimisedFlit: false
            portBasedRouting: false
          flitBytes: 256
          maximum: {gigatransfers: 32.0, lanes: 16}
          current: {gigatransfers: 16.0, lanes: 8}
        errors: {correctable: null, nonFatal: null, fatal: null, internal: null}
      ports:
      - name: endpoint2
        kind: endpoint
        parent: port1
        upstream: mem0
        downstream: []
      decoders:
      - {name: decoder0.0, kind: root, port: root0, start: null, sizeBytes: 68719476736, interleaveWays: null, interleaveGranularityBytes: null,
        mode: null, targets: '0', locked: null, backInvalidate: null}
      regions:
      - name: region0
        mode: ram
        start: '0x2000000000'
        sizeBytes: 17179869184
        interleaveWays: 1
        interleaveGranularityBytes: null
        committed: true
        targets: [decoder2.0]
      unknown: []
      findings: []
GET /api/v1/support-bundle:
  An archive: {url: /api/v1/support-bundle, type: application/zip, response: (a zip archive)}
POST /api/v1/support-bundle/proofs:
  An archive: {url: /api/v1/support-bundle/proofs, type: application/zip, response: (a zip archive)}
POST /api/v1/backup:
  A backup: {url: /api/v1/backup, type: application/vnd.sqlite3, response: (an SQLite database)}
POST /api/v1/tokens/{role}/rotate:
  The reader:
    url: /api/v1/tokens/reader/rotate
    type: application/json
    response: {role: reader, token: (64 hex digits)}
GET /api/v1/history:
  A hand edit:
    url: /api/v1/history?limit=1
    type: application/json
    response:
      items:
      - id: 2
        revision: null
        observation:
          at: '2026-12-29T03:31:02.410Z'
          kind: block
          subject: /etc/ucx/ucx.conf
          summary: Belfry's part of /etc/ucx/ucx.conf was edited.
          diff: ['- UCX_IB_MMIO_MODE=db', + UCX_IB_MMIO_MODE=auto]
          simulated: true
      nextBefore: 2
GET /api/v1/verdicts:
  The latest change:
    url: /api/v1/verdicts?limit=1
    type: application/json
    response:
      items:
      - {id: 1, at: '2026-12-29T03:30:14.990Z', outcome: passed, previous: unknown, revision: 1, simulated: true, cause: All
          5 combinations have passed.}
      nextBefore: null
POST /api/v1/devices/accept:
  One rail:
    url: /api/v1/devices/accept
    type: application/json
    response:
      expected:
      - {device: mlx5_0, port: 1}
      simulated: true
