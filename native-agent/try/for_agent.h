/*
 * The agent's worker execs this program for a run of the kind `job`. It then speaks to the worker's
 * supervisor on the standard input and output, as src/protocol/worker.h describes.
 */
#pragma once

#include "report.h"

/* `staged` is a descriptor of the ucx.conf to stage, or negative. Returns the exit status. */
int serve_agent(struct trial *trial, int staged, bool with_peer);
