#include "kernel/card_order.h"

#include "base/real.h"
#include "base/simulation.h"

#include <stdlib.h>

static _Thread_local struct {
    DIR *directory;
    struct dirent **entries;
    int count;
    int next;
} listing;

void card_order_begin(DIR *directory)
{
    if (listing.directory == NULL) {
        listing.count = scandirat(dirfd(directory), ".", &listing.entries, NULL, versionsort);
        listing.directory = listing.count >= 0 ? directory : NULL;
        listing.next = 0;
    }
}

EXPORT struct dirent *readdir(DIR *directory)
{
    if (directory != listing.directory) {
        return REAL(readdir)(directory);
    }
    return listing.next < listing.count ? listing.entries[listing.next++] : NULL;
}

EXPORT int closedir(DIR *directory)
{
    if (listing.directory != NULL && directory == listing.directory) {
        for (int i = 0; i < listing.count; i++) {
            free(listing.entries[i]);
        }
        free(listing.entries);
        listing.directory = NULL;
    }
    return REAL(closedir)(directory);
}
