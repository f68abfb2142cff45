# One rank of UCC's mlx5 all-to-all, with two peers and the flags that UCC merged. Check it with:
#   belfry fences all-to-all.yaml
# Turn on relaxedOrdering or adaptiveRouting, and each fetch-add needs a fence.
conditions:
  relaxedOrdering: false
  adaptiveRouting: false
  pcieAtomics: false
wqes:
  # Two keys gather the send and receive buffers. The CPU waits, since another queue pair uses them.
  - {id: send_umr, op: umr, qp: umr, cpuWaits: true, flags: 0x08}
  - {id: receive_umr, op: umr, qp: umr, cpuWaits: true, flags: 0x08}

  # For each peer: transpose its block, write it, and add one to the peer's counter.
  - {id: transpose_1, op: transpose, qp: rdma, consumes: [send_umr], flags: 0x00}
  - {id: write_1, op: rdma_write, qp: rdma, consumes: [transpose_1, receive_umr], flags: 0x20}
  - {id: fetch_add_1, op: fetch_add, qp: rdma, consumes: [write_1], flags: 0x00}

  - {id: transpose_2, op: transpose, qp: rdma, consumes: [send_umr], flags: 0x00}
  - {id: write_2, op: rdma_write, qp: rdma, consumes: [transpose_2, receive_umr], flags: 0x20}
  - {id: fetch_add_2, op: fetch_add, qp: rdma, consumes: [write_2], flags: 0x00}

  # Completes when the counter shows that every block has arrived.
  - {id: wait, op: wait_on_data, qp: umr, consumes: [fetch_add_1, fetch_add_2], cpuWaits: true, flags: 0x08}
