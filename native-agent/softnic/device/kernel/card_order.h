/* Lists the cards in the order of their numbers, as a kernel does. libibverbs keeps the order in
 * which it reads its directory in sysfs, and UCX breaks ties between cards by that order. The
 * simulation's directory is on the host's file system, where the order can be anything. */
#ifndef SOFTNIC_CARD_ORDER_H
#define SOFTNIC_CARD_ORDER_H

#include <dirent.h>

#define VERBS_DIRECTORY "/sys/class/infiniband_verbs"

/* Makes readdir give this thread the directory's entries in order, until it is closed. */
void card_order_begin(DIR *directory);

#endif
