#include "result/diagnosis.h"
#include "revision.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether the environment has each NAME=value of the ucx.env beside the published file. */
static bool environment_has_settings(const char *published)
{
    char path[PATH_MAX];
    char line[4096];
    snprintf(path, sizeof path, "%.*sucx.env", (int)(basename(published) - published), published);
    FILE *file = fopen(path, "re");
    bool has_all = file != NULL;
    while (has_all && fgets(line, sizeof line, file) != NULL) {
        char *value = line;
        const char *name = strsep(&value, "=");
        if (strncmp(name, "UCX_", strlen("UCX_")) == 0 && value != NULL) {
            value += value[0] == '\'';
            value[strcspn(value, "'\n")] = '\0';
            const char *actual = getenv(name);
            has_all = actual != NULL && strcmp(actual, value) == 0;
        }
    }
    if (file != NULL) {
        fclose(file);
    }
    return has_all;
}

void diagnose_revision(struct diagnosis *diagnosis, const struct job *job, const char *published)
{
    static const char FIX[] =
        "Set UCX_CONFIG_DIR to that file's directory, or have Belfry publish in a file that this "
        "UCX reads by itself. belfry doctor names one.";
    const struct report *report = job->ended->report;
    long long wanted = revision_of_file(published);
    if (wanted == 0 || report->revision == wanted || report->version[0] == '\0') {
        return;
    }
    if (environment_has_settings(published)) {
        diagnosis->revision = wanted;
    } else if (report->revision == 0) {
        diagnosis_add(diagnosis, PASSED, "file_not_read", FIX,
                      "This job does not read revision %lld, which Belfry has published in %s.",
                      wanted, published);
    } else {
        diagnosis_add(diagnosis, PASSED, "file_not_read", FIX,
                      "This job reads revision %lld, and Belfry has published revision %lld in %s.",
                      report->revision, wanted, published);
    }
}
