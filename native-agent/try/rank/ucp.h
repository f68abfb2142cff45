/* The part of UCP's binary interface that the trial job uses, declared here so that one build runs
 * under any UCX from 1.12 on. Each structure ends at the last member that the job sets: UCX reads
 * a member only if its bit is in the mask, and adds new members at the end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef int8_t ucs_status;

enum {
    UCS_OK = 0,
    UCS_INPROGRESS = 1,
    UCS_ERR_NO_DEVICE = -14,
    UCS_ERR_LAST = -100,

    UCS_THREAD_MODE_SINGLE = 0,
    UCS_THREAD_MODE_MULTI = 2,
    UCS_CONFIG_PRINT_CONFIG = 1 << 0,

    UCP_PARAM_FEATURES = 1 << 0,
    UCP_PARAM_ESTIMATED_NUM_EPS = 1 << 6,
    UCP_FEATURE_TAG = 1 << 0,
    UCP_FEATURE_RMA = 1 << 1,
    UCP_FEATURE_AMO32 = 1 << 2,
    UCP_FEATURE_AMO64 = 1 << 3,
    UCP_FEATURE_AM = 1 << 6,

    UCP_WORKER_THREAD_MODE = 1 << 0,
    UCP_WORKER_ADDRESS = 1 << 1,
    UCP_WORKER_ADDRESS_FLAGS = 1 << 2,
    UCP_WORKER_ADDRESS_NET_ONLY = 1 << 0,
    UCP_ADDRESS_UID = 1 << 0,
    UCP_EP_REMOTE_ADDRESS = 1 << 0,

    UCP_MEM_ADDRESS = 1 << 0,
    UCP_MEM_LENGTH = 1 << 1,
    UCP_MEM_FLAGS = 1 << 2,
    UCP_MEM_MAP_ALLOCATE = 1 << 1,

    UCP_OP_DATATYPE = 1 << 3,
    UCP_OP_REPLY_BUFFER = 1 << 5,
    UCP_OP_NO_IMMEDIATE_COMPLETION = 1 << 16,
    UCP_DATATYPE_SHIFT = 3,

    UCP_AM_HANDLER_ID = 1 << 0,
    UCP_AM_HANDLER_FLAGS = 1 << 1,
    UCP_AM_HANDLER_CALLBACK = 1 << 2,
    UCP_AM_HANDLER_ARGUMENT = 1 << 3,
    UCP_AM_WHOLE_MESSAGE = 1 << 0,
    UCP_AM_RECEIVED_BY_RENDEZVOUS = 1 << 17,
};

enum ucp_atomic_op {
    UCP_ATOMIC_ADD,
    UCP_ATOMIC_SWAP,
    UCP_ATOMIC_CSWAP,
    UCP_ATOMIC_AND,
    UCP_ATOMIC_OR,
    UCP_ATOMIC_XOR,
};

struct ucp_config;
struct ucp_context;
struct ucp_worker;
struct ucp_ep;
struct ucp_mem;
struct ucp_rkey;

struct ucp_params {
    uint64_t field_mask;
    uint64_t features;
    size_t request_size;
    void *request_init;
    void *request_cleanup;
    uint64_t tag_sender_mask;
    int mt_workers_shared;
    size_t estimated_num_eps;
};

struct ucp_worker_params {
    uint64_t field_mask;
    int thread_mode;
};

struct ucp_worker_attr {
    uint64_t field_mask;
    int thread_mode;
    uint32_t address_flags;
    void *address;
    size_t address_length;
};

struct ucp_address_attr {
    uint64_t field_mask;
    uint64_t worker_uid;
};

struct ucp_ep_params {
    uint64_t field_mask;
    const void *address;
};

/* Also ucp_mem_attr, whose first three members are the same. */
struct ucp_mem_params {
    uint64_t field_mask;
    void *address;
    size_t length;
    unsigned flags;
};

struct ucp_tag_info {
    uint64_t sender_tag;
    size_t length;
};

struct ucp_request_param {
    uint32_t op_attr_mask;
    uint32_t flags;
    void *request;
    void (*received)(void *request, ucs_status status, size_t length, void *user_data);
    uint64_t datatype;
    void *user_data;
    void *reply_buffer;
    /* Some releases load later members before they test the mask. */
    uint64_t unset[8];
};

struct ucp_am_recv_param {
    uint64_t recv_attr;
};

struct ucp_am_handler_param {
    uint64_t field_mask;
    unsigned id;
    uint32_t flags;
    ucs_status (*callback)(void *argument, const void *header, size_t header_length, void *data,
                           size_t length, const struct ucp_am_recv_param *param);
    void *argument;
};

/* A call that returns `void *` gives NULL when it is complete, a small negative number when it has
 * failed, and otherwise a request. */
#define UCP_FUNCTIONS(F)                                                                           \
    F(void, get_version, (unsigned *, unsigned *, unsigned *))                                     \
    F(ucs_status, config_read, (const char *, const char *, struct ucp_config **))                 \
    F(ucs_status, config_modify, (struct ucp_config *, const char *, const char *))                \
    F(void, config_print, (const struct ucp_config *, FILE *, const char *, int))                  \
    F(void, config_release, (struct ucp_config *))                                                 \
    F(ucs_status, init_version,                                                                    \
      (unsigned, unsigned, const struct ucp_params *, const struct ucp_config *,                   \
       struct ucp_context **))                                                                     \
    F(void, context_print_info, (struct ucp_context *, FILE *))                                    \
    F(void, cleanup, (struct ucp_context *))                                                       \
    F(ucs_status, worker_create,                                                                   \
      (struct ucp_context *, const struct ucp_worker_params *, struct ucp_worker **))              \
    F(ucs_status, worker_query, (struct ucp_worker *, struct ucp_worker_attr *))                   \
    F(ucs_status, worker_address_query, (const void *, struct ucp_address_attr *))                 \
    F(void, worker_release_address, (struct ucp_worker *, void *))                                 \
    F(unsigned, worker_progress, (struct ucp_worker *))                                            \
    F(ucs_status, worker_fence, (struct ucp_worker *))                                             \
    F(void *, worker_flush_nbx, (struct ucp_worker *, const struct ucp_request_param *))           \
    F(ucs_status, worker_set_am_recv_handler,                                                      \
      (struct ucp_worker *, const struct ucp_am_handler_param *))                                  \
    F(void, worker_destroy, (struct ucp_worker *))                                                 \
    F(ucs_status, ep_create,                                                                       \
      (struct ucp_worker *, const struct ucp_ep_params *, struct ucp_ep **))                       \
    F(void, ep_print_info, (struct ucp_ep *, FILE *))                                              \
    F(void *, ep_flush_nbx, (struct ucp_ep *, const struct ucp_request_param *))                   \
    F(void *, ep_close_nbx, (struct ucp_ep *, const struct ucp_request_param *))                   \
    F(void *, tag_send_nbx,                                                                        \
      (struct ucp_ep *, const void *, size_t, uint64_t, const struct ucp_request_param *))         \
    F(void *, tag_send_sync_nbx,                                                                   \
      (struct ucp_ep *, const void *, size_t, uint64_t, const struct ucp_request_param *))         \
    F(void *, tag_recv_nbx,                                                                        \
      (struct ucp_worker *, void *, size_t, uint64_t, uint64_t, const struct ucp_request_param *)) \
    F(ucs_status, tag_recv_request_test, (void *, struct ucp_tag_info *))                          \
    F(void *, am_send_nbx,                                                                         \
      (struct ucp_ep *, unsigned, const void *, size_t, const void *, size_t,                      \
       const struct ucp_request_param *))                                                          \
    F(void *, am_recv_data_nbx,                                                                    \
      (struct ucp_worker *, void *, void *, size_t, const struct ucp_request_param *))             \
    F(ucs_status, mem_map,                                                                         \
      (struct ucp_context *, const struct ucp_mem_params *, struct ucp_mem **))                    \
    F(ucs_status, mem_query, (struct ucp_mem *, struct ucp_mem_params *))                          \
    F(ucs_status, mem_unmap, (struct ucp_context *, struct ucp_mem *))                             \
    F(ucs_status, rkey_pack, (struct ucp_context *, struct ucp_mem *, void **, size_t *))          \
    F(void, rkey_buffer_release, (void *))                                                         \
    F(ucs_status, ep_rkey_unpack, (struct ucp_ep *, const void *, struct ucp_rkey **))             \
    F(void, rkey_destroy, (struct ucp_rkey *))                                                     \
    F(void *, put_nbx,                                                                             \
      (struct ucp_ep *, const void *, size_t, uint64_t, struct ucp_rkey *,                         \
       const struct ucp_request_param *))                                                          \
    F(void *, get_nbx,                                                                             \
      (struct ucp_ep *, void *, size_t, uint64_t, struct ucp_rkey *,                               \
       const struct ucp_request_param *))                                                          \
    F(void *, atomic_op_nbx,                                                                       \
      (struct ucp_ep *, enum ucp_atomic_op, const void *, size_t, uint64_t, struct ucp_rkey *,     \
       const struct ucp_request_param *))                                                          \
    F(ucs_status, request_check_status, (void *))                                                  \
    F(void, request_free, (void *))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define UCP_MEMBER(result, name, parameters) result(*name) parameters;

extern struct ucp_library {
    UCP_FUNCTIONS(UCP_MEMBER)
    const char *(*status_string)(ucs_status);
    unsigned major;
    unsigned minor;
} ucp;

/* Fills `ucp` from this library, which may be a bare name for the loader to find. */
void ucp_load(const char *library);

/* Lists in the report the libraries of UCX and rdma-core that are now loaded. */
void ucp_report_libraries(void);
