/* The firmware's commands for making queues, and the fields of them that the agent sets. A context
 * is a block of fields that starts some bytes into a command. */
#pragma once

#include "device/firmware.h"

/* The number of the new object in the answer to a CREATE, and of the queue pair in a change. */
static const struct field OBJECT_NUMBER = {0x48, 24};

/* CREATE_CQ. */
enum {
    CREATE_CQ_BYTES = 0x110,
    CQ_CONTEXT_AT = 0x10,
};
static const struct field CREATE_CQ_UMEM_ID = {0x2c0, 32};
static const struct field CQ_DBR_UMEM_ID = {0x20, 32};
static const struct field CQ_LOG_SIZE = {0x63, 5};
static const struct field CQ_UAR_PAGE = {0x68, 24};
static const struct field CQ_EVENT_QUEUE = {0xb8, 8};
static const struct field CQ_DBR_ADDRESS = {0x1c0, 64};

/* CREATE_RMP, which makes a shared receive queue. */
enum {
    CREATE_RMP_BYTES = 0x110,
    RMP_CONTEXT_AT = 0x20,
    RMP_WQ_AT = RMP_CONTEXT_AT + 0x30,
    RMP_STATE_READY = 1,
    WQ_TYPE_CYCLIC = 1,
};
static const struct field RMP_STATE = {0x08, 4};
static const struct field WQ_TYPE = {0x00, 4};
static const struct field WQ_PD = {0x48, 24};
static const struct field WQ_DBR_ADDRESS = {0x80, 64};
static const struct field WQ_LOG_STRIDE = {0x10c, 4};
static const struct field WQ_LOG_SIZE = {0x11b, 5};
static const struct field WQ_DBR_UMEM_ID = {0x140, 32};
static const struct field WQ_UMEM_ID = {0x160, 32};

/* CREATE_QP and the changes of state, which share a layout. INIT2INIT_QP adds an extension. */
enum {
    QP_COMMAND_BYTES = 0x110,
    QP_EXTENDED_COMMAND_BYTES = 0x1d0,
    QP_CONTEXT_AT = 0x18,
    QP_PATH_AT = QP_CONTEXT_AT + 0x18,
    QP_EXTENSION_AT = 0x110,
    SERVICE_RC = 0,
    SERVICE_DCI = 5,
    MIGRATED = 3,
    RECEIVES_SHARED = 1,
    RECEIVES_NONE = 3,
    TIMESTAMPS_DEFAULT = 1,
    ATOMIC_MODE_INFINIBAND = 1,
    ATOMIC_MODE_UP_TO_8_BYTES = 3, /* this mode allows masked atomics */
};
static const struct field CREATE_QP_UMEM_ID = {0x840, 32};
static const struct field CHANGE_HAS_EXTENSION = {0x40, 1};
/* A change of state ignores some fields unless these bits select them. */
static const struct field CHANGE_SETS_PORT_AFFINITY = {0x90, 1};
static const struct field CHANGE_SETS_REMOTE_WRITE = {0x9c, 1};
static const struct field CHANGE_SETS_REMOTE_ATOMIC = {0x9d, 1};
static const struct field CHANGE_SETS_REMOTE_READ = {0x9e, 1};
static const struct field CHANGE_SETS_MMO = {0x87c, 1};

static const struct field QP_PORT_AFFINITY = {0x04, 4};
static const struct field QP_SERVICE = {0x08, 8};
static const struct field QP_MIGRATION_STATE = {0x13, 2};
static const struct field QP_UNORDERED_PLACEMENT = {0x26, 1};
static const struct field QP_PD = {0x28, 24};
static const struct field QP_MTU = {0x40, 3};
static const struct field QP_LOG_MAX_MESSAGE = {0x43, 5};
static const struct field QP_LOG_SQ_SIZE = {0x51, 4};
static const struct field QP_TIMESTAMP_FORMAT = {0x58, 2};
static const struct field QP_UAR_PAGE = {0x68, 24};
static const struct field QP_REMOTE_NUMBER = {0xa8, 24};
static const struct field QP_LOG_ACK_FREQUENCY = {0x380, 4};
static const struct field QP_LOG_READS_AS_REQUESTER = {0x388, 3};
static const struct field QP_RETRIES = {0x38d, 3};
static const struct field QP_RNR_RETRIES = {0x390, 3};
static const struct field QP_SEND_CQ = {0x3e8, 24};
static const struct field QP_LOG_READS_AS_RESPONDER = {0x488, 3};
static const struct field QP_ATOMIC_MODE = {0x48c, 4};
static const struct field QP_REMOTE_READ = {0x490, 1};
static const struct field QP_REMOTE_WRITE = {0x491, 1};
static const struct field QP_REMOTE_ATOMIC = {0x492, 1};
static const struct field QP_RNR_TIMER = {0x4a3, 5};
static const struct field QP_RECEIVE_CQ = {0x4e8, 24};
static const struct field QP_DBR_ADDRESS = {0x500, 64};
static const struct field QP_RECEIVE_TYPE = {0x565, 3};
static const struct field QP_RMP = {0x568, 24};
static const struct field QP_DBR_UMEM_ID = {0x720, 32};
static const struct field EXTENSION_MMO = {0x02, 1};

/* A queue pair's primary path. Its GID and MAC are plain bytes. */
enum {
    PATH_GID_AT = 0x10,
    PATH_MAC_AT = 0x26,
};
static const struct field PATH_PKEY_INDEX = {0x10, 16};
static const struct field PATH_GLOBAL = {0x28, 1};
static const struct field PATH_LID = {0x30, 16};
static const struct field PATH_ACK_TIMEOUT = {0x40, 5};
static const struct field PATH_GID_INDEX = {0x48, 8};
static const struct field PATH_HOP_LIMIT = {0x58, 8};
static const struct field PATH_TRAFFIC_CLASS = {0x64, 8};
static const struct field PATH_DSCP = {0x10a, 6};
static const struct field PATH_UDP_SOURCE_PORT = {0x110, 16};
static const struct field PATH_ETHERNET_PRIORITY = {0x121, 3};
static const struct field PATH_SERVICE_LEVEL = {0x124, 4};
static const struct field PATH_PORT = {0x128, 8};

/* CREATE_DCT. */
enum {
    CREATE_DCT_BYTES = 0xb0,
    DCT_CONTEXT_AT = 0x10,
};
static const struct field DCT_CQ = {0x48, 24};
static const struct field DCT_ATOMIC_MODE = {0x68, 4};
static const struct field DCT_REMOTE_READ = {0x6c, 1};
static const struct field DCT_REMOTE_WRITE = {0x6d, 1};
static const struct field DCT_REMOTE_ATOMIC = {0x6e, 1};
static const struct field DCT_UNORDERED_PLACEMENT = {0x73, 1};
static const struct field DCT_RNR_TIMER = {0x93, 5};
static const struct field DCT_RMP = {0xa8, 24};
static const struct field DCT_PD = {0xc8, 24};
static const struct field DCT_TRAFFIC_CLASS = {0xe0, 8};
static const struct field DCT_ACCESS_KEY = {0x100, 64};
static const struct field DCT_MTU = {0x145, 3};
static const struct field DCT_PORT = {0x148, 8};
static const struct field DCT_PKEY_INDEX = {0x150, 16};
static const struct field DCT_GID_INDEX = {0x168, 8};
static const struct field DCT_HOP_LIMIT = {0x178, 8};
static const struct field DCT_DSCP = {0x1ba, 6};
