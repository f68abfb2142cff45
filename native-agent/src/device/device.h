/* An open mlx5 device, with the domains that all of a run's queues are made in. */
#pragma once

#include "base/outcome.h"
#include "datapath/send_queue.h"
#include "device/capabilities.h"
#include "device/port.h"

enum {
    DEVICE_MAX_REGISTERS = 64,
    /* Firmware retries for about 1.6 s at the least, and only then gives an error CQE. */
    DEFAULT_WAIT_MS = 5000,
    MAC_TEXT_BYTES = sizeof "00:00:00:00:00:00",
};

struct device {
    char name[IBV_SYSFS_NAME_MAX];
    bool simulated;
    struct ibv_context *context;
    struct ibv_device_attr_ex attributes;
    struct capabilities capabilities;
    struct port port;
    bool relaxed_ordering; /* its memory is registered with PCIe relaxed ordering */
    uint32_t wait_ms;      /* how long it may take over a completion */
    struct ibv_pd *protection_domain;
    struct ibv_td *thread_domain;      /* NULL where the device gives none */
    struct ibv_pd *queue_domain;       /* the parent domain, or else the protection domain */
    struct mlx5dv_devx_uar *devx_page; /* NULL until a DEVX queue needs it */
    uint32_t devx_blueflame_bytes;
    struct doorbell_register registers[DEVICE_MAX_REGISTERS];
    size_t register_count;
};

/* Which port a run wants, and how it is to be used. */
struct selection {
    char device[IBV_SYSFS_NAME_MAX]; /* empty for any */
    uint8_t port;                    /* 0 for any */
    struct port_choices choices;
    bool relaxed_ordering;
};

/* Whether or not these succeed, `device` then needs device_close. */
bool device_open(struct device *device, struct ibv_device *handle, struct outcome *outcome);

/* Opens the device with the first active port that matches. */
bool device_select(struct device *device, const struct selection *selection,
                   struct outcome *outcome);

bool device_create_domains(struct device *device, struct outcome *outcome);
void device_close(struct device *device);

/* The state of the doorbell register at `base`. Queues that share a register share this too. */
struct doorbell_register *device_register(struct device *device, void *base, uint32_t half_bytes);

/* Has the kernel and libmlx5 fill an address vector, all but its key and queue number. */
bool device_resolve(const struct device *device, struct ibv_ah_attr route,
                    struct mlx5_wqe_av *vector, struct outcome *outcome);

/* Whether the port's own RoCE address resolves to a MAC that is not its interface's. */
bool device_loopback_is_routed(const struct device *device, char router[MAC_TEXT_BYTES]);

/* Gives the device its `devx_page`, of the type that UCX takes in every mode: write-combining
 * where there is such a page. Skips where UCX would not use DEVX. */
bool device_take_devx_page(struct device *device, struct outcome *outcome);

/* Allocates a write-combining or a non-cached doorbell page, and frees it. Returns 0 or an errno.
 */
int device_try_uar(const struct device *device, bool combining);

/*
 * Records why a verbs call failed with `error`. For ENOMEM it works out what ran short, such as
 * locked memory or doorbell pages.
 */
void device_blame(const struct device *device, struct outcome *outcome, const char *action,
                  int error);
#define FAIL_CALL(device, outcome, action, error)                                                  \
    (device_blame(device, outcome, action, error), false)
