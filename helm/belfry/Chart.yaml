apiVersion: v2
name: belfry
description: The control plane for the mlx5 send path, on every node, with staged rollouts
type: application
version: 0.3.0
appVersion: 0.3.0
# The first release with admission policies, and with the node's name in a pod's token.
kubeVersion: ">=1.30.0-0"
keywords: [rdma, infiniband, ucx, mlx5]
