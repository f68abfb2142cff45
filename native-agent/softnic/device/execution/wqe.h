/* A send WQE as the device has fetched it, and what came of it. */
#ifndef SOFTNIC_WQE_H
#define SOFTNIC_WQE_H

#include "execution/cq.h"
#include "execution/port.h"

enum {
    SEGMENT_BYTES = 16,
    BLOCK_BYTES = 64
};

/* The first 8 bytes of a WQE, which are also its doorbell. */
struct wqe_header {
    uint8_t opcode;
    uint8_t modifier;
    uint8_t segments;
    uint16_t blocks;
    uint16_t index;
    uint32_t qpn;
};

struct wqe {
    struct wqe_header header;
    enum operation operation;
    union {
        struct mlx5_wqe_ctrl_seg control;
        _Alignas(uint64_t) uint8_t bytes[MAX_WQE_BYTES]; /* with any ring wrap undone */
    };
};

/* The peer that a UD or DC WQE names. */
struct destination {
    bool extended; /* the address vector has a GID and a MAC, which RoCE always uses */
    struct address address;
    uint32_t qpn;
    uint64_t key;
};

/* Walks the segments that follow the control segment. */
struct wqe_reader {
    const uint8_t *next;
    const uint8_t *end;
};

struct outcome {
    uint8_t syndrome;
    uint32_t byte_count;
    bool in_cqe; /* the result is in `payload`, and not in the program's buffer */
    uint8_t payload[MAX_SCATTER_TO_CQE];
};

struct wqe_header wqe_header_of(const uint8_t *bytes);

/* OP_INVALID also stands for an operation that this profile lacks. */
enum operation wqe_operation(const struct wqe_header *header);

bool wqe_is_signalled(const struct wqe *wqe);
struct wqe_reader wqe_read(const struct wqe *wqe);

/* Each reads the WQE's next segment, and fails if the WQE is too short to hold it. */
const void *wqe_take(struct wqe_reader *reader, size_t bytes);
bool wqe_take_destination(struct wqe_reader *reader, enum transport transport,
                          struct destination *destination);

#endif
