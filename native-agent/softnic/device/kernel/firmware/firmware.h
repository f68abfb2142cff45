/* The firmware's commands, as DEVX passes them on. */
#ifndef SOFTNIC_FIRMWARE_H
#define SOFTNIC_FIRMWARE_H

#include "kernel/firmware/mailbox.h"

/*
 * The kernel has one ioctl method for each of these, and accepts a command only through the right
 * one.
 */
enum purpose {
    PURPOSE_GENERAL,
    PURPOSE_CREATE,
    PURPOSE_MODIFY,
    PURPOSE_QUERY
};

/* Returns 0 or an errno. That is EREMOTEIO where the answer holds a status and a syndrome. */
int firmware_run(struct mailbox *mailbox, enum purpose purpose);

#endif
