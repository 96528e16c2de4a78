#include "spec/raw/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#define CACHE_FILL_RATE 1e9 /* bytes a second, where fresh pages are costly, as in a virtual machine */

enum { TRIALS = 3 };

asz_raw_residence asz_raw_residence_of(int descriptor, int64_t offset) {
    char byte = 0;
    if (preadv2(descriptor, &(struct iovec){&byte, 1}, 1, offset, RWF_NOWAIT) >= 0)
        return ASZ_RAW_CACHED;
    return errno == EAGAIN ? ASZ_RAW_COLD : ASZ_RAW_CANNOT_TELL;
}

static bool reads_fast(int descriptor, int64_t offset, void *buffer) {
    const double start = asz_clock_seconds();
    return pread(descriptor, buffer, ASZ_RAW_TRIAL_BYTES, offset) == ASZ_RAW_TRIAL_BYTES &&
           (asz_clock_seconds() - start) * CACHE_FILL_RATE < ASZ_RAW_TRIAL_BYTES;
}

bool asz_raw_outruns_cache(const asz_raw_file *file, int64_t offset, void *buffer) {
    int descriptor = -1;
    bool fast = false;
    if (asz_raw_file_open(file, &descriptor) == ASZ_OK &&
        asz_raw_residence_of(descriptor, offset) == ASZ_RAW_COLD && fcntl(descriptor, F_SETFL, O_DIRECT) == 0)
        for (int64_t i = 0; i < TRIALS && !fast; i++)
            fast = reads_fast(descriptor, offset - offset % ASZ_RAW_PAGE_BYTES + i * ASZ_RAW_TRIAL_BYTES,
                              buffer);
    asz_raw_file_close(descriptor);
    return fast;
}
