/* belfry-try, the trial job: a real UCP application, under whichever UCX it is given.
 *
 *     rank/     the processes that load UCX and move the data
 *     job/      the process that starts and watches them
 *     result/   what their ending means, and how it is printed
 *     meeting/  the job between the nodes of an allocation
 */
#include "for_agent.h"
#include "meeting/meeting.h"
#include "options.h"
#include "result/json.h"
#include "result/print.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    static struct options options;
    static struct job job;
    static struct diagnosis diagnosis;
    /* Ranks of a meeting share one output, so each writes its result in one piece. */
    static char output[1 << 16];
    setvbuf(stdout, output, _IOFBF, sizeof output);
    /* An ignored SIGCHLD, which a parent can pass on, would lose each rank's status. */
    signal(SIGCHLD, SIG_DFL);
    options_parse(&options, count, arguments);
    if (options.for_agent) {
        return serve_agent(&options.trial, options.staged, options.with_peer);
    }
    if (options.meeting_directory != NULL) {
        return meet(&options);
    }
    job_run(&job, &options.trial, NULL);
    diagnose(&diagnosis, &job);
    diagnose_revision(&diagnosis, &job, options.published);
    if (options.json) {
        json_open(NULL, '{');
        print_members(&job, &diagnosis);
        puts("}");
    } else {
        print_headline(&job, &diagnosis);
        print_details(&job, &diagnosis);
        print_findings(&diagnosis);
    }
    return diagnosis.grade == PASSED && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
