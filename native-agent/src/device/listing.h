/* The node's mlx5 devices that can carry traffic, as libibverbs lists them. */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

/* Both are NULL-terminated, and `mlx5` is in order of name. Either is NULL when it is empty. */
struct device_list {
    struct ibv_device **all;
    struct ibv_device **mlx5;
};

struct device_list device_list_get(void);
void device_list_free(struct device_list *list);

/*
 * Lists the devices and keeps the list, at most once a second. The server calls this before it
 * forks. Listing reads every card's files, so if each probe listed for itself, a proof of N cards
 * would take time in N squared.
 */
void device_list_remember(void);

/* The remembered device of that name. NULL if there is none, or if it has since been replaced. */
struct ibv_device *device_list_recall(const char *name);
