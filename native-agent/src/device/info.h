/* The `info` object of the protocol: this node's CPU, libraries and devices. */
#pragma once

#include <jansson.h>

json_t *info_collect(void);
