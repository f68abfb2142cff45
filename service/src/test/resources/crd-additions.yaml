# What fabric8's generator cannot be told by an annotation. CrdTest adds it to the CRDs that it generates.
# Each of `fields` is a path in the schema, where [] is a list's items and {} a map's values.
# Its keys replace the generated ones, and null removes one.
transportpolicies:
  # The generator would sort these by path.
  columns:
    - {name: Phase, type: string, jsonPath: .status.phase}
    - {name: Nodes, type: integer, jsonPath: .status.nodes.selected}
    - {name: Updated, type: integer, jsonPath: .status.nodes.updated}
    - {name: Failed, type: integer, jsonPath: .status.nodes.failed}
    - {name: Deferred, type: integer, jsonPath: .status.nodes.deferred}
    - {name: Wave, type: integer, jsonPath: .status.wave, priority: 1}
    - {name: Digest, type: string, jsonPath: .status.settingsDigest, priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Message, type: string, jsonPath: .status.message}
  fields:
    "": {required: [spec]}
    spec.matchExpressions.[]:
      required: [key, operator]
      x-kubernetes-validations:
        - rule: >-
            self.operator in ['In', 'NotIn'] ? has(self.values) && size(self.values) > 0 :
            self.operator in ['Gt', 'Lt'] ?
            has(self.values) && size(self.values) == 1 && self.values[0].matches('^-?[0-9]{1,18}$') :
            !has(self.values) || size(self.values) == 0
          message: In and NotIn need values, Gt and Lt one integer, and Exists and DoesNotExist none
    spec.matchExpressions.[].key: {minLength: 1, maxLength: 317}
    spec.matchExpressions.[].operator: {enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]}
    spec.matchExpressions.[].values: {maxItems: 10000}
    spec.matchExpressions.[].values.[]: {maxLength: 63}
    # Pruned, a misspelt key would unset that mode on every node. Kept, it makes the policy Invalid.
    spec.settings: {x-kubernetes-preserve-unknown-fields: true}
    spec.settings.transports.{}: {x-kubernetes-preserve-unknown-fields: true}
    spec.settings.ucx: {description: "Any other UCX keys. Quote every value, since YAML rewrites no and 010."}
    # YAML reads {UCX_TLS: rc,sm} as rc and a null. Pruned, that null would halve the list in silence.
    spec.settings.ucx.{}: {nullable: true}
    spec.maxUnavailable:
      type: null
      x-kubernetes-int-or-string: true
      default: 1
      x-kubernetes-validations: &atLeastOne
        - rule: "type(self) == int ? self >= 1 && self <= 1000000 : self.matches('^(100|[1-9][0-9]?)%$')"
          message: must be a number from 1 to 1000000, or a percentage from 1% to 100%
    spec.canaryNodes: {type: null, x-kubernetes-int-or-string: true, x-kubernetes-validations: *atLeastOne}
    spec.maxFailures:
      type: null
      x-kubernetes-int-or-string: true
      x-kubernetes-validations:
        - rule: "type(self) == int ? self >= 0 && self <= 1000000 : self.matches('^(100|[1-9]?[0-9])%$')"
          message: must be a number from 0 to 1000000, or a percentage from 0% to 100%
    spec.verify: &probing {enum: [quick, full]}
    status.lastCompleted.settings: {properties: null, x-kubernetes-preserve-unknown-fields: true}
    status.conditions: &conditions {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}
    status.conditions.[].status: &truth {enum: ["True", "False"]}
    status.conditions.[].lastTransitionTime: &time {format: date-time}

nodetransports:
  columns:
    - {name: Policy, type: string, jsonPath: .spec.policy}
    - {name: Wave, type: integer, jsonPath: .spec.wave}
    - {name: State, type: string, jsonPath: .status.state}
    - {name: Reason, type: string, jsonPath: .status.reason}
    - {name: Verdict, type: string, jsonPath: .status.verdict.outcome}
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Deferred, type: string, jsonPath: '.metadata.annotations.belfry\.dev/deferred'}
    - {name: Desired, type: string, jsonPath: .spec.settingsDigest}
    - {name: Current, type: string, jsonPath: .status.settingsDigest}
    - {name: Simulated, type: boolean, jsonPath: .status.capabilities.simulated}
    - {name: Conflict, type: string, jsonPath: '.metadata.annotations.belfry\.dev/conflict'}
    - {name: Message, type: string, jsonPath: .status.message, priority: 1}
  fields:
    spec.verify: *probing
    status.verdict.since: *time
    status.findings.[]: {required: [code, severity, message, fix]}
    status.conditions: *conditions
    status.conditions.[].status: *truth
    status.conditions.[].lastTransitionTime: *time
