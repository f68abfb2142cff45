#include "ledger.h"

#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

/* A fingerprint of the layout, to detect a ledger that another build wrote. */
static const uint64_t layout = (uint64_t)sizeof(struct ledger) << 32 | sizeof(struct queue_record);

static int open_file(const char *root, int flags)
{
    char path[PATH_MAX];
    if (!text_format(path, sizeof path, "%s/" LEDGER_FILE, root)) {
        return -1;
    }
    if ((flags & O_CREAT) != 0) {
        (void)unlink(path);
    }
    return open(path, flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static struct ledger *map_and_close(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    void *mapping = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return mapping == MAP_FAILED ? NULL : mapping;
}

struct ledger *ledger_create(const char *root, uint64_t capacity, uint64_t wqe_capacity)
{
    int fd = open_file(root, O_CREAT | O_EXCL);
    if (fd < 0) {
        return NULL;
    }
    /* A full disk must be an error now, and not a SIGBUS at the first count. */
    int error = posix_fallocate(fd, 0, sizeof(struct ledger));
    size_t size = sizeof(struct ledger) + capacity * sizeof(struct queue_record) +
                  wqe_capacity * sizeof(struct wqe_record);
    if (error != 0 || ftruncate(fd, (off_t)size) != 0) {
        error = error != 0 ? error : errno;
        close(fd);
        errno = error;
        return NULL;
    }
    struct ledger *ledger = map_and_close(fd);
    if (ledger != NULL) {
        ledger->layout = layout;
        ledger->capacity = capacity;
        ledger->wqe_capacity = wqe_capacity;
    }
    return ledger;
}

struct ledger *ledger_open(const char *root)
{
    int fd = open_file(root, 0);
    struct ledger *ledger = fd < 0 ? NULL : map_and_close(fd);
    if (ledger != NULL && ledger->layout != layout) {
        errno = EPROTO;
        return NULL;
    }
    return ledger;
}

struct wqe_record *ledger_wqe(const struct ledger *ledger, uint64_t number)
{
    struct wqe_record *wqes = (struct wqe_record *)&ledger->queues[ledger->capacity];
    return number > 0 && number <= ledger->wqe_capacity ? &wqes[number - 1] : NULL;
}

struct link_state ledger_link_state(const struct ledger *ledger, const struct config *config,
                                    unsigned device)
{
    const struct allowance *wqes = &config->faults[device].wqes_before_port_down;
    const struct port_record *port = &ledger->ports[device];
    const struct link *link = &config->links[device];
    /* 2X HDR on an HGX board's management bridge, and otherwise 4X NDR. */
    bool bridge = link->role == ROLE_SWITCH_MANAGEMENT;
    struct link_state trained = {PORT_STATE_ACTIVE, bridge ? 2 : 4, bridge ? 50 : 100};
    if (port->switches[SWITCH_HALF_RATE]) {
        trained.lanes /= 2;
    }
    if (port->switches[SWITCH_PORT_DOWN] ||
        (wqes->limited && (wqes->amount == 0 || port->wqes > wqes->amount))) {
        trained.state = PORT_STATE_DOWN;
    } else if (port->switches[SWITCH_NO_SUBNET_MANAGER] && !link->roce) {
        trained.state = PORT_STATE_INIT;
    }
    return trained;
}

const char *rule_name(enum rule rule)
{
    static const char *const names[RULES] = {
        [RULE_LATE_RECORD] = "late-record",         [RULE_SAME_HALF] = "same-half",
        [RULE_SHORT_COPY] = "short-copy",           [RULE_LONG_COPY] = "long-copy",
        [RULE_REVERSED_COPY] = "reversed-copy",     [RULE_TORN_STORE] = "torn-store",
        [RULE_COPY_DIFFERS] = "copy-differs",       [RULE_UNCACHED_COPY] = "uncached-copy",
        [RULE_STRAY_STORE] = "stray-store",         [RULE_UNKNOWN_ACCESS] = "unknown-access",
        [RULE_QUEUE_NOT_READY] = "queue-not-ready", [RULE_RING_OVERRUN] = "ring-overrun",
        [RULE_CQ_OVERRUN] = "cq-overrun",
    };
    return names[rule];
}
