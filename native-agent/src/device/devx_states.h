/* Takes an endpoint's queue pair through its states by firmware commands, with the fields that UCX
 * sets. The queue pair is the DEVX path's, or else that of the verbs path. */
#pragma once

#include "device/endpoint.h"

bool devx_move_to_init(const struct endpoint *endpoint, struct outcome *outcome);
bool devx_move_to_rts(struct endpoint *endpoint, const struct destination *to,
                      struct outcome *outcome);

unsigned devx_atomic_mode(const struct endpoint *endpoint);

/* Records why the firmware, or the kernel before it, refused a command. */
void devx_blame(const struct device *device, struct outcome *outcome, const char *action, int error,
                const uint8_t *answer);

/* Has a connected queue pair, made by either path, send by one leg of its bond, counted from 1. */
bool devx_move_to_leg(const struct endpoint *endpoint, unsigned leg, struct outcome *outcome);
