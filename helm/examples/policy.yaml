# ST64B only where the CPU has LS64 and the card has BlueFlame, a tenth of those nodes at a time.
apiVersion: belfry.dev/v1alpha1
kind: TransportPolicy
metadata:
  name: st64b
spec:
  nodeSelector:
    belfry.dev/ls64: "true"
    belfry.dev/blueflame: "true"
  settings:
    mmioMode: bf_post_mt
    bfCopyMode: st64b
  maxUnavailable: 10%
  soakSeconds: 300
  revertOnFailure: true
