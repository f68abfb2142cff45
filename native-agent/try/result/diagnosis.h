/* Turns the way that a job ended into an outcome, with its cause and a fix. */
#pragma once

#include "job/job.h"
#include "result/grade.h"

enum {
    MAX_FINDINGS = 12,
    MESSAGE_BYTES = 2048,
};

struct finding {
    const char *code;
    bool is_error;
    char message[MESSAGE_BYTES];
    const char *fix;
};

struct diagnosis {
    enum grade grade;
    bool simulated;
    char said[3 * SAYING_BYTES + 8];
    char rejected_key[KEY_BYTES]; /* empty if none is known */
    /* The revision in the job's files, or the published one if the environment has its settings. */
    long long revision;
    unsigned finding_count;
    struct finding findings[MAX_FINDINGS]; /* unless it passed, the first is the reason */
};

void diagnose(struct diagnosis *diagnosis, const struct job *job);

/* Adds a finding. A grade other than PASSED becomes the outcome, unless there is one already. */
void diagnosis_add(struct diagnosis *diagnosis, enum grade grade, const char *code, const char *fix,
                   const char *format, ...) PRINTF_LIKE(5);

/* Warns if the job read another revision than the one that Belfry has published in this file. */
void diagnose_revision(struct diagnosis *diagnosis, const struct job *job, const char *published);

/* Such as "rc_mlx5/mlx5_0:1, rc_mlx5/mlx5_1:1". */
void describe_lanes(const struct pass *pass, char *out, size_t size);
