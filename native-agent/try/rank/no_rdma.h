/*
 * When UCX cannot use the cards it falls back to tcp without a word. These checks fail the rank in
 * that case, unless UCX_TLS or UCX_NET_DEVICES rules the cards out on purpose.
 */
#pragma once

#include "rank/link.h"

void no_rdma_check_context(const struct link *link);
void no_rdma_check_lanes(const struct link *link);
