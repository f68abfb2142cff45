apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: transportpolicies.belfry.dev
spec:
  group: belfry.dev
  scope: Cluster
  names:
    kind: TransportPolicy
    plural: transportpolicies
    singular: transportpolicy
    shortNames: [tp]
    categories: [belfry]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Nodes, type: integer, jsonPath: .status.nodes.selected}
        - {name: Updated, type: integer, jsonPath: .status.nodes.updated}
        - {name: Failed, type: integer, jsonPath: .status.nodes.failed}
        - {name: Wave, type: integer, jsonPath: .status.wave, priority: 1}
        - {name: Digest, type: string, jsonPath: .status.settingsDigest, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message}
      schema:
        openAPIV3Schema:
          description: UCX's MMIO and BlueFlame copy modes for a set of nodes, rolled out wave by wave.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [nodeSelector, settings]
              properties:
                nodeSelector:
                  description: Labels that a node must have, as in a pod. {} selects every node that runs Belfry.
                  type: object
                  additionalProperties: {type: string}
                settings:
                  description: As in a settings file. An omitted key is not published.
                  type: object
                  # Pruned, a misspelt key would unset that mode on every node. Kept, it makes the policy Invalid.
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    mmioMode: &mmioMode
                      type: string
                      enum: [auto, bf_post, bf_post_mt, db, db_lock]
                    bfCopyMode: &bfCopyMode
                      type: string
                      enum: [auto, generic, st64b]
                    transports:
                      description: Overrides for rc_mlx5, dc_mlx5, ud_mlx5, gga_mlx5 and rc_gda.
                      type: object
                      additionalProperties:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          mmioMode: *mmioMode
                          bfCopyMode: *bfCopyMode
                maxUnavailable:
                  description: How many nodes may be changing or failed at once, as a number or a percentage.
                  x-kubernetes-int-or-string: true
                  default: 1
                  x-kubernetes-validations:
                    - rule: "type(self) == int ? self >= 1 && self <= 1000000 : self.matches('^(100|[1-9][0-9]?)%$')"
                      message: must be a number from 1 to 1000000, or a percentage from 1% to 100%
                soakSeconds:
                  description: How long each node runs with the settings before it probes them again and is done.
                  type: integer
                  minimum: 0
                  maximum: 604800
                  default: 30
                timeoutSeconds:
                  description: How long a node may take to answer, not counting the soak.
                  type: integer
                  minimum: 1
                  maximum: 604800
                  default: 300
                verify:
                  description: The probe that each node runs.
                  type: string
                  enum: [quick, full]
                  default: quick
                paused:
                  description: Begins no further node. Those that have begun finish.
                  type: boolean
                  default: false
                revertOnFailure:
                  description: When the rollout stops, puts the changed nodes back to the settings that they had.
                  type: boolean
                  default: false
                retry:
                  description: Change it to try the failed and reverted nodes again.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  default: 0
            status:
              type: object
              required: [phase, message, settingsDigest, nodes, failures, conditions]
              properties:
                observedGeneration: {type: integer, format: int64}
                phase:
                  type: string
                  enum: [Invalid, NoNodes, Progressing, Paused, Stopped, Reverting, Reverted, Degraded, Complete]
                message: {type: string}
                settingsDigest: {type: string}
                retry: {type: integer}
                wave: {type: integer}
                completed:
                  description: Whether this rollout has ever finished, after which it is never reverted.
                  type: boolean
                nodes:
                  type: object
                  properties:
                    selected: {type: integer}
                    updated: {type: integer}
                    progressing: {type: integer}
                    waiting: {type: integer}
                    failed: {type: integer}
                    reverted: {type: integer}
                    conflicted: {type: integer}
                failures:
                  description: The first 20 nodes that failed, by name.
                  type: array
                  items:
                    type: object
                    required: [node, reason, message]
                    properties:
                      node: {type: string}
                      reason: {type: string}
                      message: {type: string}
                conditions:
                  description: Ready, Progressing, Degraded and Conflict.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False"]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
