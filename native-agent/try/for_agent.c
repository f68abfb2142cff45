#include "for_agent.h"

#include "address.h"
#include "result/json.h"
#include "result/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool trade_through_agent(struct remote *remote, const struct address *ours,
                                struct address *theirs)
{
    static const char MEMBER[] = "\"worker\":\"";
    static char line[ADDRESS_TEXT_BYTES + 128];
    (void)remote;
    address_to_text(ours, line);
    printf("{\"type\":\"offer\",\"address\":{%s%s\"}}\n", MEMBER, line);
    const char *member = fflush(stdout) == 0 && fgets(line, sizeof line, stdin) != NULL
                             ? strstr(line, MEMBER)
                             : NULL;
    return member != NULL && address_from_text(theirs, member + strlen(MEMBER));
}

static bool map_staged(struct trial *trial, int staged)
{
    off_t size = lseek(staged, 0, SEEK_END);
    trial->staged_bytes = (size_t)size;
    trial->staged =
        size > 0 ? mmap(NULL, trial->staged_bytes, PROT_READ, MAP_PRIVATE, staged, 0) : "";
    close(staged);
    return size >= 0 && trial->staged != MAP_FAILED;
}

int serve_agent(struct trial *trial, int staged, bool with_peer)
{
    static struct job job;
    static struct diagnosis diagnosis;
    struct remote peer = {trade_through_agent};
    trial->for_others = true;
    if (staged >= 0 && !map_staged(trial, staged)) {
        perror("belfry-try: cannot read the staged ucx.conf");
        return EXIT_FAILURE;
    }
    job_run(&job, trial, with_peer ? &peer : NULL);
    diagnose(&diagnosis, &job);

    json_open(NULL, '{');
    json_text("type", "result");
    json_open("result", '{');
    print_members(&job, &diagnosis);
    json_close('}');
    json_close('}');
    putchar('\n');
    return EXIT_SUCCESS;
}
