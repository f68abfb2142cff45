/* A worker's address as text, in which it travels between nodes. */
#pragma once

#include "report.h"

enum {
    ADDRESS_TEXT_BYTES = 2 * MAX_ADDRESS_BYTES + 32
};

/*
 * The text starts with TRIAL_FORMAT and a checksum. UCX trusts every byte of an address, so a
 * damaged one must be refused before UCX gets it.
 */
void address_to_text(const struct address *address, char text[ADDRESS_TEXT_BYTES]);

/*
 * Parses an address, and ignores any text after it. Returns false if its format or checksum is
 * wrong.
 */
bool address_from_text(struct address *address, const char *text);
