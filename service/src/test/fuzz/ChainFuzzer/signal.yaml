conditions: {adaptiveRouting: true}
wqes:
  - {id: data, op: rdma_write, qp: a}
  - {id: signal, op: fetch_add, qp: a, consumes: [data], cpuWaits: true, flags: 0x08}
