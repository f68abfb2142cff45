#include "runs/run.h"

#include "runs/controls.h"

#include <stdlib.h>

void run_execute(struct run *run)
{
    static void (*const KINDS[])(struct run *) = {
        [REQUEST_DOORBELL] = run_doorbell, [REQUEST_WRITE_COMBINING] = run_write_combining,
        [REQUEST_ATOMICS] = run_atomics,   [REQUEST_ALL_TO_ALL] = run_all_to_all,
        [REQUEST_MEASURE] = run_measure,   [REQUEST_PEER] = run_peer,
    };
    KINDS[run->request->kind](run);
    if (run->request->kind != REQUEST_PEER) {
        control_routed_loopback(run);
    }
}

json_t *run_describe_selection(const struct device *device)
{
    const struct port *port = &device->port;
    json_t *selection = json_pack("{sb sb}", "simulated", device->simulated, "relaxedOrdering",
                                  device->relaxed_ordering);
    if (device->name[0] != '\0') {
        json_object_set_new(selection, "device", json_string(device->name));
    }
    if (port->number != 0) {
        describe_count(selection, "port", port->number);
    }
    if (port->chosen) {
        describe_count(selection, "gidIndex", port->gid.gid_index);
        describe_count(selection, "pkey", port->pkey & PKEY_PARTITION);
        json_object_set_new(selection, "fullMember", json_boolean(port->pkey & PKEY_FULL_MEMBER));
        describe_count(selection, "serviceLevel", port->service_level);
        describe_count(selection, "trafficClass", port->traffic_class);
        describe_count(selection, "mtu", mtu_bytes(port->path_mtu));
    }
    return selection;
}

json_t *run_result_begin(const struct request *request)
{
    if (request->kind == REQUEST_JOB) {
        return job_result_begin();
    }
    const struct selection *wanted = &request->selection;
    json_t *result = json_pack("{ss sn sn sb so? so?}", "kind", RUN_KIND_NAMES[request->kind],
                               "outcome", "reason", "simulated", false, "device",
                               wanted->device[0] != '\0' ? json_string(wanted->device) : NULL,
                               "port", wanted->port != 0 ? json_integer(wanted->port) : NULL);
    describe_members(result,
                     json_pack("{ss si sn sn sn sn sn sn}", "path", PATH_NAMES[request->path],
                               "waitMs", (int)request->wait_ms, "gidIndex", "pkey", "fullMember",
                               "serviceLevel", "trafficClass", "mtu"));
    enum request_kind kind = request->kind;
    if (kind == REQUEST_DOORBELL || kind == REQUEST_ATOMICS || kind == REQUEST_MEASURE ||
        kind == REQUEST_PEER) {
        json_object_set_new(result, "transport", json_string(TRANSPORT_NAMES[request->transport]));
    }
    if (kind == REQUEST_DOORBELL || kind == REQUEST_ATOMICS || kind == REQUEST_ALL_TO_ALL) {
        describe_modes(result, request->modes);
    }
    if (kind == REQUEST_DOORBELL) {
        describe_members(result, json_pack("{ss si si si si si si}", "coverage",
                                           COVERAGE_NAMES[request->coverage], "posted", 0,
                                           "completed", 0, "doorbells", 0, "blueflamePosts", 0,
                                           "errors", 0, "bytesChecked", 0));
    }
    if (kind == REQUEST_PEER) {
        describe_members(result, json_pack("{s[] sn si si si}", "differences", "pathMtu", "sent", 0,
                                           "received", 0, "bytesChecked", 0));
    }
    if (kind == REQUEST_ALL_TO_ALL) {
        const struct step_flags *flags = &request->flags;
        describe_count(result, "ranks", request->ranks);
        describe_count(result, "blockBytes", request->block_bytes);
        json_object_set_new(result, "flags",
                            json_pack("{si si si si si}", "umr", flags->umr, "transpose",
                                      flags->transpose, "write", flags->write, "fetchAdd",
                                      flags->fetch_add, "waitOnData", flags->wait_on_data));
    }
    return result;
}

json_t *describe_modes(json_t *object, struct modes modes)
{
    json_object_set_new(object, "mmioMode", json_string(MMIO_MODE_NAMES[modes.mmio]));
    json_object_set_new(object, "bfCopyMode", json_string(COPY_MODE_NAMES[modes.copy]));
    return object;
}

void describe_count(json_t *object, const char *name, uint64_t count)
{
    json_object_set_new(object, name, json_integer((json_int_t)count));
}

void *run_allocate(struct outcome *outcome, size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (memory == NULL) {
        outcome_record(outcome, FINDING_SETUP_FAILED, "The agent is out of memory.");
    }
    return memory;
}
