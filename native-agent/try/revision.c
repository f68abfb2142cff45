#include "revision.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void revision_from_line(const char *line, long long *revision)
{
    static const char BEGIN[] = "# BEGIN Belfry";
    static const char LABEL[] = " Revision ";
    const char *label = strstr(line, LABEL);
    if (strncmp(line, BEGIN, strlen(BEGIN)) == 0 && label != NULL) {
        *revision = strtoll(label + strlen(LABEL), NULL, 10);
    }
}

long long revision_of_file(const char *path)
{
    long long revision = 0;
    FILE *file = fopen(path, "re");
    if (file != NULL) {
        char line[512];
        while (fgets(line, sizeof line, file) != NULL) {
            revision_from_line(line, &revision);
        }
        fclose(file);
    }
    return revision;
}
