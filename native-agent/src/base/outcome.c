#include "base/outcome.h"

enum grade {
    PASSED,
    FAILED,
    SKIPPED,
    INCONCLUSIVE,
};

static const char *const GRADE_NAMES[] = {"passed", "failed", "skipped", "inconclusive"};

static const struct {
    enum grade grade;
    const char *code;
    const char *fix;
} FINDINGS[] = {
    [FINDING_NONE] = {PASSED, NULL, NULL},
    [FINDING_SKIPPED] = {SKIPPED, NULL, NULL},
    [FINDING_DOORBELL_LOST] = {FAILED, "doorbell_lost",
                               "Probe in other modes to find which kind of store is lost. If even "
                               "mmioMode db loses it, look for mlx5 errors in the kernel log."},
    [FINDING_PAYLOAD_MISMATCH] = {FAILED, "payload_mismatch",
                                  "Keep jobs off this mode on this node. If mmioMode db corrupts "
                                  "data too, suspect the card, its firmware or the host's memory."},
    [FINDING_BLOCK_MISMATCH] = {FAILED, "payload_mismatch",
                                "Run it with the planned flags. If it fails with those too, run "
                                "belfry probe to tell a missing fence from a faulty card."},
    [FINDING_COMPLETION_ERROR] = {FAILED, "completion_error",
                                  "Look for mlx5 and IOMMU errors in the kernel log, and probe "
                                  "with mmioMode db to see whether the mode matters."},
    [FINDING_COMPLETION_NOT_REQUESTED] = {FAILED, "completion_not_requested",
                                          "Set 0x08 in the flags of each WQE that the CPU waits "
                                          "for."},
    [FINDING_MISALIGNED_ATOMIC] = {FAILED, "misaligned_atomic",
                                   "Give an offset that is a multiple of 8."},
    [FINDING_WORKER_CRASHED] = {FAILED, "worker_crashed",
                                "SIGBUS or SIGILL with st64b means that this CPU or mapping does "
                                "not take the instruction: use bfCopyMode generic. Otherwise see "
                                "the agent's log and the kernel's."},
    [FINDING_WORKER_KILLED] =
        {INCONCLUSIVE, "worker_killed",
         "Run again. If nobody ended it, look for the OOM killer in the kernel "
         "log, and at the agent's memory and CPU limits."},
    [FINDING_PEER_UNREACHABLE] = {FAILED, "peer_unreachable",
                                  "Make the two ends agree in what differs. If nothing does, try "
                                  "each against a third node, to tell an end from the fabric."},
    [FINDING_NO_DEVICE] = {FAILED, "no_device",
                           "Check that ibv_devices lists the card, that mlx5_ib is loaded and "
                           "that the agent can see /dev/infiniband."},
    [FINDING_PORT_LACKS_CHOICE] = {FAILED, "unknown_device",
                                   "belfry devices shows each port's GIDs, partition keys and MTU. "
                                   "Choose one that it has, or leave the choice to UCX."},
    [FINDING_ST64B_UNSUPPORTED] = {FAILED, "st64b_unsupported",
                                   "Use bfCopyMode auto, which picks st64b only where it works."},
    [FINDING_BLUEFLAME_UNAVAILABLE] = {FAILED, "blueflame_unavailable",
                                       "Use mmioMode auto, db or db_lock."},
    [FINDING_PORT_DOWN] = {INCONCLUSIVE, "port_down",
                           "Check the cable, the switch and the subnet manager, then run again."},
    [FINDING_UAR_EXHAUSTED] = {INCONCLUSIVE, "uar_exhausted",
                               "Run again when fewer processes hold the device, or raise the "
                               "firmware's PF_LOG_BAR_SIZE."},
    [FINDING_MEMLOCK_LIMIT] = {INCONCLUSIVE, "memlock_limit",
                               "Raise the agent's limit: LimitMEMLOCK=infinity under systemd, or "
                               "ulimit -l unlimited."},
    [FINDING_SETUP_FAILED] = {INCONCLUSIVE, "setup_failed",
                              "Check that ibv_devinfo and ibv_rc_pingpong work for the agent's "
                              "user, and see the kernel log."},
    [FINDING_NO_LOOPBACK] = {INCONCLUSIVE, "setup_failed",
                             "Give the interface's VRF a local route to its own address, or choose "
                             "a GID that has one. belfry peer proves the port without loopback."},
    [FINDING_RUN_TIMEOUT] = {INCONCLUSIVE, "run_timeout",
                             "Ask for less work, or run again when the node is less busy. On the "
                             "agent's own command line, --timeout-ms gives more time."},
    [FINDING_CONTROL_FAILED] = {INCONCLUSIVE, "control_failed",
                                "Disregard the shares: the NOP test does not hold on this device."},
    [FINDING_NO_TRIAL_JOB] = {INCONCLUSIVE, "ucx_unavailable",
                              "Install libexec/belfry-try from the agent's own release, and see "
                              "the agent's log."},
};

void outcome_record(struct outcome *outcome, enum finding finding, const char *format, ...)
{
    if (!outcome_passed(outcome)) {
        return;
    }
    outcome->finding = finding;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(outcome->reason, sizeof outcome->reason, format, arguments);
    va_end(arguments);
}

void outcome_merge(struct outcome *whole, const struct outcome *part)
{
    if (outcome_passed(whole)) {
        *whole = *part;
    }
}

const char *outcome_name(const struct outcome *outcome)
{
    return GRADE_NAMES[FINDINGS[outcome->finding].grade];
}

void outcome_describe(const struct outcome *outcome, json_t *result)
{
    json_t *findings = json_array();
    const char *code = FINDINGS[outcome->finding].code;
    if (code != NULL) {
        const char *severity = FINDINGS[outcome->finding].grade == FAILED ? "error" : "warning";
        json_array_append_new(findings, json_pack("{ss ss ss ss}", "code", code, "severity",
                                                  severity, "message", outcome->reason, "fix",
                                                  FINDINGS[outcome->finding].fix));
    }
    describe_members(result, json_pack("{ss ss? so}", "outcome", outcome_name(outcome), "reason",
                                       outcome_passed(outcome) ? NULL : outcome->reason, "findings",
                                       findings));
}
