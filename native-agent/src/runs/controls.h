/* Second tries after a failure, by plain doorbell on new queues. Where those fail in the same way
 * for a known reason, the modes are not to blame. */
#pragma once

#include "runs/run.h"

/*
 * A card can advertise masked atomics and still refuse them on a queue pair. This detects that:
 * `failed` could not be set up for them, or it had a WQE rejected and a masked atomic by plain
 * doorbell is rejected too. It then removes them from the device's capabilities and returns true,
 * and the run should start again.
 */
bool control_drops_masked_atomics(const struct endpoint *failed);

/* Makes a failed run inconclusive if the port reaches itself only through a router, as in some
 * VRFs, and a probe by doorbell fails as well. */
void control_routed_loopback(struct run *run);
