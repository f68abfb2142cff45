/* Doorbell pages. Each is mapped twice: for the program, and for the device. */
#ifndef SOFTNIC_UAR_H
#define SOFTNIC_UAR_H

#include "execution/blueflame.h"

enum {
    CQ_DOORBELL_OFFSET = 0x20,
    REGISTERS_OFFSET = 0x800,
    REGISTERS_PER_UAR = 2
};

struct uar {
    struct object object;
    bool write_combining;
    bool never_polled;
    bool open; /* the program's stores land in the page, instead of trapping */
    int memory_fd;
    uint8_t *device_view;
    int slot; /* in the table of the program's mappings, or -1 */
    struct bf_register registers[REGISTERS_PER_UAR];
    LIST_HEAD(, qp) qps;
};

size_t uar_bytes(void);

/* Maps the page for the program, protected so that its stores trap. Returns NULL if it cannot. */
void *uar_add_view(struct uar *uar);

/* Whether an address lies in the program's mapping of a page. It takes no lock. */
bool uar_covers(const void *address);

/* The page mapped at an address, and the offset within it; or NULL. */
struct uar *uar_at(const void *address, size_t *offset);

void uar_unmapped(struct uar *uar);

/* For going through the mapped pages. An index below the end may still give NULL. */
int uar_slots_end(void);
struct uar *uar_in_slot(int slot);

void uar_set_open(struct uar *uar, bool open);

#endif
