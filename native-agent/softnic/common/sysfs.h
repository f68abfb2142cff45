/* The directory that stands in for /sys, with dev/infiniband beside its classes. */
#ifndef SOFTNIC_SYSFS_H
#define SOFTNIC_SYSFS_H

#include "ledger.h"

/* Returns false, with errno set, if any file could not be written. */
bool sysfs_generate(const char *root, const struct config *config, const struct ledger *ledger);

/* Brings a port's counter files up to date with the ledger. */
void sysfs_publish_counters(const char *root, struct ledger *ledger, unsigned device);

/* Brings a port's state and rate, and its card's PCIe width, up to date with the ledger. */
void sysfs_publish_links(const char *root, const struct config *config, const struct ledger *ledger,
                         unsigned device);

/* Takes a device out of its classes and /dev, as unbinding its driver does, or puts it back. */
void sysfs_publish_presence(const char *root, unsigned device, bool present);

#endif
