#include "address.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* FNV-1a */
static unsigned checksum(const struct address *address)
{
    uint32_t hash = 0x811c9dc5;
    for (uint32_t i = 0; i < address->length; i++) {
        hash = (hash ^ address->bytes[i]) * 0x01000193;
    }
    return hash;
}

void address_to_text(const struct address *address, char text[ADDRESS_TEXT_BYTES])
{
    text += sprintf(text, "%d-%08x-", TRIAL_FORMAT, checksum(address));
    for (uint32_t i = 0; i < address->length; i++) {
        text += sprintf(text, "%02x", address->bytes[i]);
    }
}

bool address_from_text(struct address *address, const char *text)
{
    char *end = NULL;
    if (strtol(text, &end, 10) != TRIAL_FORMAT || *end != '-') {
        return false;
    }
    unsigned long expected = strtoul(end + 1, &end, 16);
    if (*end++ != '-') {
        return false;
    }
    memset(address, 0, sizeof *address);
    for (; isxdigit((unsigned char)end[0]) && isxdigit((unsigned char)end[1]) &&
           address->length < MAX_ADDRESS_BYTES;
         end += 2) {
        address->bytes[address->length++] = (uint8_t)strtoul((char[]){end[0], end[1], 0}, NULL, 16);
    }
    return address->length > 0 && checksum(address) == expected;
}
