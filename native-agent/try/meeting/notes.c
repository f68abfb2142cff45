#include "meeting/notes.h"

#include "address.h"
#include "base/wait.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LONGEST_PAUSE_MS = 250
};

struct note_name note_name(const char *format, ...)
{
    struct note_name name;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

bool note_write(int directory, struct note_name name, const char *format, ...)
{
    struct note_name draft = note_name("%.70s.%d", name.text, (int)getpid());
    note_remove(directory, draft);
    int file = openat(directory, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    bool written = vdprintf(file, format, arguments) >= 0;
    va_end(arguments);
    return close(file) == 0 && written &&
           renameat(directory, draft.text, directory, name.text) == 0;
}

char *note_read(int directory, struct note_name name)
{
    static char text[ADDRESS_TEXT_BYTES];
    /* An NFS client remembers for up to a minute that a name was absent, unless the directory is
     * opened again. */
    close(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    int file = openat(directory, name.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return NULL;
    }
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0 ? text : NULL;
}

void note_remove(int directory, struct note_name name)
{
    unlinkat(directory, name.text, 0);
}

struct vigil vigil_for(uint64_t limit_ms)
{
    return (struct vigil){.deadline_ns = clock_ns() + limit_ms * NS_PER_MS};
}

bool vigil_continue(struct vigil *vigil)
{
    if (clock_ns() >= vigil->deadline_ns) {
        return false;
    }
    if (vigil->pause_ms < LONGEST_PAUSE_MS) {
        vigil->pause_ms += 1 + vigil->pause_ms / 4;
    }
    usleep(vigil->pause_ms * 1000);
    return true;
}

char *note_await(int directory, struct note_name name, struct vigil *vigil)
{
    char *text = NULL;
    while ((text = note_read(directory, name)) == NULL && vigil_continue(vigil)) {
    }
    return text;
}
