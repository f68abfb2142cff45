/* The revision that Belfry's block in a ucx.conf names on its first line. */
#pragma once

/* Sets `revision` if `line` is the first line of Belfry's block, and otherwise leaves it. */
void revision_from_line(const char *line, long long *revision);

/* 0 if the file has no block, or cannot be read. */
long long revision_of_file(const char *path);
