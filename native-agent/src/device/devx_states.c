#include "device/devx_states.h"

#include "device/firmware_queues.h"

#include <string.h>

enum {
    LOG_ACK_FREQUENCY = 8 /* UCX's default */
};

void devx_blame(const struct device *device, struct outcome *outcome, const char *action, int error,
                const uint8_t *answer)
{
    if (field_get(answer, ANSWER_STATUS) == 0) {
        device_blame(device, outcome, action, error);
        return;
    }
    outcome_record(outcome, FINDING_SETUP_FAILED,
                   "%s: cannot %s: the firmware answered with status 0x%x and syndrome 0x%x.",
                   device->name, action, (unsigned)field_get(answer, ANSWER_STATUS),
                   (unsigned)field_get(answer, ANSWER_SYNDROME));
}

unsigned devx_atomic_mode(const struct endpoint *endpoint)
{
    const struct capabilities *can = &endpoint->device->capabilities;
    unsigned masked = endpoint->transport == TRANSPORT_DC ? can->masked_atomic_bytes_dc
                                                          : can->masked_atomic_bytes_rc;
    return masked != 0 ? ATOMIC_MODE_UP_TO_8_BYTES : ATOMIC_MODE_INFINIBAND;
}

static bool change(const struct endpoint *endpoint, enum opcode opcode, uint8_t *command,
                   size_t bytes, const char *action, struct outcome *outcome)
{
    uint8_t answer[HEADER_BYTES] = {0};
    field_set(command, COMMAND_OPCODE, opcode);
    field_set(command, OBJECT_NUMBER, endpoint->number);
    int error =
        endpoint->path == PATH_DEVX
            ? mlx5dv_devx_obj_modify(endpoint->devx.sends.object, command, bytes, answer,
                                     sizeof answer)
            : mlx5dv_devx_qp_modify(endpoint->verbs.qp, command, bytes, answer, sizeof answer);
    if (error != 0) {
        devx_blame(endpoint->device, outcome, action, error, answer);
    }
    return error == 0;
}

/* Memory-to-memory offload, which DMA copies need. */
static bool enable_mmo(const struct endpoint *endpoint, struct outcome *outcome)
{
    uint8_t command[QP_EXTENDED_COMMAND_BYTES] = {0};
    field_set(command, CHANGE_HAS_EXTENSION, true);
    field_set(command, CHANGE_SETS_MMO, true);
    field_set(command + QP_EXTENSION_AT, EXTENSION_MMO, true);
    return change(endpoint, INIT2INIT_QP, command, sizeof command, "allow a queue pair DMA copies",
                  outcome);
}

bool devx_move_to_init(const struct endpoint *endpoint, struct outcome *outcome)
{
    const struct port *port = &endpoint->device->port;
    uint8_t command[QP_COMMAND_BYTES] = {0};
    field_set(command + QP_CONTEXT_AT, QP_MIGRATION_STATE, MIGRATED);
    field_set(command + QP_CONTEXT_AT, QP_REMOTE_WRITE, endpoint->transport != TRANSPORT_DC);
    field_set(command + QP_PATH_AT, PATH_PORT, port->number);
    field_set(command + QP_PATH_AT, PATH_PKEY_INDEX, port->pkey_index);
    return change(endpoint, RST2INIT_QP, command, sizeof command, "move a queue pair to INIT",
                  outcome) &&
           (endpoint->transport != TRANSPORT_GGA || enable_mmo(endpoint, outcome));
}

static uint64_t log_reads_in_flight(const struct endpoint *endpoint)
{
    uint64_t log = 0;
    while (2U << log <= endpoint_reads_in_flight(endpoint)) {
        log++;
    }
    return log;
}

/* The firmware resolves nothing, so on RoCE the MAC comes from the kernel. */
static bool set_route(const struct device *device, const struct ibv_ah_attr *route, uint8_t *path,
                      struct outcome *outcome)
{
    field_set(path, PATH_PORT, route->port_num);
    if (route->is_global) {
        memcpy(path + PATH_GID_AT, route->grh.dgid.raw, sizeof route->grh.dgid.raw);
        field_set(path, PATH_GID_INDEX, route->grh.sgid_index);
        field_set(path, PATH_HOP_LIMIT, route->grh.hop_limit);
    }
    if (!port_is_ethernet(&device->port)) {
        field_set(path, PATH_GLOBAL, route->is_global);
        field_set(path, PATH_LID, route->dlid);
        field_set(path, PATH_TRAFFIC_CLASS, route->grh.traffic_class);
        return true;
    }
    if (device->port.gid.gid_type == IBV_GID_TYPE_ROCE_V2) {
        field_set(path, PATH_UDP_SOURCE_PORT, route->dlid);
        field_set(path, PATH_DSCP, port_dscp(&device->port));
    }
    struct mlx5_wqe_av vector;
    if (!device_resolve(device, *route, &vector, outcome)) {
        return false;
    }
    memcpy(path + PATH_MAC_AT, vector.rmac, sizeof vector.rmac);
    return true;
}

/*
 * Sets the fields that RC needs and a DC initiator does not: its one destination, and the
 * responder's settings.
 */
static bool set_connection(const struct endpoint *endpoint, const struct destination *to,
                           uint8_t *command, struct outcome *outcome)
{
    const struct device *device = endpoint->device;
    uint8_t *context = command + QP_CONTEXT_AT;
    field_set(context, QP_REMOTE_NUMBER, to->number);
    field_set(context, QP_LOG_READS_AS_RESPONDER, log_reads_in_flight(endpoint));
    field_set(context, QP_RNR_TIMER, RNR_TIMER_10_US);
    field_set(context, QP_REMOTE_READ, true);
    field_set(context, QP_REMOTE_WRITE, true);
    field_set(command, CHANGE_SETS_REMOTE_READ, true);
    field_set(command, CHANGE_SETS_REMOTE_WRITE, true);
    if (port_is_ethernet(&device->port) && device->capabilities.port_affinity) {
        field_set(context, QP_PORT_AFFINITY, 1);
        field_set(command, CHANGE_SETS_PORT_AFFINITY, true);
    }
    return set_route(device, &to->route, command + QP_PATH_AT, outcome);
}

static bool move_to_rtr(const struct endpoint *endpoint, const struct destination *to,
                        struct outcome *outcome)
{
    const struct port *port = &endpoint->device->port;
    bool dc = endpoint->transport == TRANSPORT_DC;
    uint8_t command[QP_COMMAND_BYTES] = {0};
    uint8_t *context = command + QP_CONTEXT_AT;
    field_set(context, QP_MIGRATION_STATE, dc ? MIGRATED : 0);
    field_set(context, QP_MTU, port->path_mtu);
    field_set(context, QP_LOG_MAX_MESSAGE, UCX_LOG_MAX_MESSAGE);
    field_set(context, QP_UNORDERED_PLACEMENT, endpoint_places_out_of_order(endpoint));
    field_set(context, QP_ATOMIC_MODE, devx_atomic_mode(endpoint));
    field_set(context, QP_REMOTE_ATOMIC, true);
    field_set(command, CHANGE_SETS_REMOTE_ATOMIC, true);
    if (port_is_ethernet(port)) {
        field_set(command + QP_PATH_AT, PATH_ETHERNET_PRIORITY, port->service_level % 8U);
    } else {
        field_set(command + QP_PATH_AT, PATH_SERVICE_LEVEL, port->service_level);
    }
    return (dc || set_connection(endpoint, to, command, outcome)) &&
           change(endpoint, INIT2RTR_QP, command, sizeof command, "move a queue pair to RTR",
                  outcome);
}

bool devx_move_to_rts(struct endpoint *endpoint, const struct destination *to,
                      struct outcome *outcome)
{
    uint8_t command[QP_COMMAND_BYTES] = {0};
    uint8_t *context = command + QP_CONTEXT_AT;
    field_set(context, QP_MIGRATION_STATE, endpoint->transport == TRANSPORT_DC ? MIGRATED : 0);
    field_set(context, QP_LOG_READS_AS_REQUESTER, log_reads_in_flight(endpoint));
    field_set(context, QP_RETRIES, RETRIES);
    field_set(context, QP_RNR_RETRIES, RNR_RETRIES);
    field_set(context, QP_LOG_ACK_FREQUENCY, LOG_ACK_FREQUENCY);
    field_set(command + QP_PATH_AT, PATH_ACK_TIMEOUT, ACK_TIMEOUT_67_MS);
    return move_to_rtr(endpoint, to, outcome) &&
           change(endpoint, RTR2RTS_QP, command, sizeof command, "move a queue pair to RTS",
                  outcome);
}

bool devx_move_to_leg(const struct endpoint *endpoint, unsigned leg, struct outcome *outcome)
{
    uint8_t command[QP_COMMAND_BYTES] = {0};
    field_set(command + QP_CONTEXT_AT, QP_PORT_AFFINITY, leg);
    field_set(command, CHANGE_SETS_PORT_AFFINITY, true);
    return change(endpoint, RTS2RTS_QP, command, sizeof command,
                  "move a queue pair to another leg of the bond", outcome);
}
