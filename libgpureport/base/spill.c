#include "base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* For file systems such as NFS, where a file has to have a name for a moment. */
static int open_and_unlink(const char *folder)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/gpureport-XXXXXX", folder) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

int spill_open(struct spill *spill, const char *folder)
{
    int descriptor = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0)
        descriptor = open_and_unlink(folder);
    *spill = (struct spill){.descriptor = descriptor, .is_open = descriptor >= 0};
    return spill->is_open ? 0 : errno;
}

int spill_append(struct spill *spill, struct text bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t count = pwrite(spill->descriptor, bytes.data + done, bytes.size - done,
                                     (off_t)(spill->size + done));
        if (count < 0 && errno != EINTR)
            return errno;
        done += count < 0 ? 0 : (size_t)count;
    }
    spill->size += bytes.size;
    return 0;
}

int spill_read(const struct spill *spill, uint64_t offset, void *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pread(spill->descriptor, (char *)out + done, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR))
            return count ? errno : EIO;
        done += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

void spill_close(struct spill *spill)
{
    if (spill->is_open)
        close(spill->descriptor);
    *spill = (struct spill){0};
}
