/* When UCX cannot use the cards it falls back to tcp without a word. These end the rank then,
 * unless UCX_TLS or UCX_NET_DEVICES asks for just that. */
#pragma once

#include "rank/link.h"

void no_rdma_check_context(const struct link *link);
void no_rdma_check_lanes(const struct link *link);
