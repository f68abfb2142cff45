/* A worker's address as text, in which it travels between nodes. */
#pragma once

#include "report.h"

enum {
    ADDRESS_TEXT_BYTES = 2 * MAX_ADDRESS_BYTES + 32
};

/* The trial's format and a checksum come first, since UCX trusts every byte of an address. */
void address_to_text(const struct address *address, char text[ADDRESS_TEXT_BYTES]);

/* Reads up to the first character that cannot be part of one. */
bool address_from_text(struct address *address, const char *text);
