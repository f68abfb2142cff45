/* Runs the fuzz target once on each file named, so that the corpus is a test that needs no clang.
 */
#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **paths)
{
    static uint8_t bytes[1 << 17];
    for (int i = 1; i < count; i++) {
        int file = open(paths[i], O_RDONLY);
        ssize_t length = read(file, bytes, sizeof bytes);
        if (length < 0) {
            perror(paths[i]);
            return EXIT_FAILURE;
        }
        close(file);
        LLVMFuzzerTestOneInput(bytes, (size_t)length);
    }
    return count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
