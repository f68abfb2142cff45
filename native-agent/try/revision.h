/* The revision that Belfry's block in a ucx.conf names on its first line. */
#pragma once

/* Sets `revision` if the line is that one. */
void revision_from_line(const char *line, long long *revision);

/* 0 if the file has no block, or cannot be read. */
long long revision_of_file(const char *path);
