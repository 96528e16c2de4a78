#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/sizes.h"
#include "simgpu.h"

/* Floats and doubles of these bytes are NaN. The middle of a huge buffer is left alone, so it stays sparse.
 */
enum { POISON = 0xff, POISONED_END_BYTES = 64 << 20 };

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t slack_of(const simgpu_fenced *memory) {
    return (size_t)(memory->pages + memory->page_bytes - (memory->data + memory->bytes));
}

bool simgpu_fence(size_t bytes, size_t alignment, simgpu_fenced *memory) {
    const size_t page = page_size();
    const size_t page_bytes = (size_t)asz_round_up((int64_t)bytes, (int64_t)page);
    unsigned char *mapping =
        mmap(NULL, page_bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    unsigned char *end = mapping + page + page_bytes;
    *memory = (simgpu_fenced){.data = end - asz_round_up((int64_t)bytes, (int64_t)alignment),
                              .pages = mapping + page,
                              .bytes = bytes,
                              .page_bytes = page_bytes};
    simgpu_allow(memory, true);
    const size_t poisoned = (size_t)asz_min((int64_t)page_bytes, POISONED_END_BYTES);
    memset(memory->pages, POISON, poisoned);
    if (page_bytes > poisoned)
        memset(end - poisoned, POISON, poisoned);
    ASAN_POISON_MEMORY_REGION(memory->pages, (size_t)(memory->data - memory->pages));
    ASAN_POISON_MEMORY_REGION(memory->data + bytes, slack_of(memory));
    return true;
}

void simgpu_allow(const simgpu_fenced *memory, bool allowed) {
    /* qemu refuses a length of 0. */
    if (memory->page_bytes > 0 &&
        mprotect(memory->pages, memory->page_bytes, allowed ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
        simgpu_die("the host cannot map %zu bytes", memory->page_bytes);
}

static bool is_untouched(const unsigned char *bytes, size_t count) {
    ASAN_UNPOISON_MEMORY_REGION(bytes, count);
    for (size_t i = 0; i < count; i++)
        if (bytes[i] != POISON)
            return false;
    return true;
}

void simgpu_unfence(const simgpu_fenced *memory, const char *what) {
    simgpu_allow(memory, true);
    if (!is_untouched(memory->pages, (size_t)(memory->data - memory->pages)) ||
        !is_untouched(memory->data + memory->bytes, slack_of(memory)))
        simgpu_die("a kernel wrote outside %s of %zu bytes", what, memory->bytes);
    munmap(memory->pages - page_size(), memory->page_bytes + 2 * page_size());
}
