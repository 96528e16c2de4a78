#include "synthesis/job/shelf.h"

#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/sizes.h"
#include "synthesis/pixels.h"

enum { PAGE_PIXELS = 1024, PAGES_AT_ONCE = 64 };

asz_status asz_shelf_open(asz_setting *setting, int64_t planes, asz_shelf *shelf) {
    const int64_t pages = asz_ceil_div(asz_size_mul(planes, asz_setting_pixels(setting)), PAGE_PIXELS);
    const int64_t bytes = asz_size_mul(pages, PAGE_PIXELS * sizeof(float) + 1);
    *shelf = (asz_shelf){.setting = setting};
    void *memory =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for %s of models", asz_amount_of(bytes).text);
    (void)madvise(memory, (size_t)bytes, MADV_NOHUGEPAGE);
    shelf->pixels = memory;
    shelf->used = (uint8_t *)(shelf->pixels + pages * PAGE_PIXELS);
    shelf->mapped_bytes = bytes;
    return ASZ_OK;
}

void asz_shelf_close(asz_shelf *shelf) {
    if (shelf->pixels == NULL)
        return;
    (void)munmap(shelf->pixels, (size_t)shelf->mapped_bytes);
    asz_budget_refund(&shelf->setting->images, shelf->charged_bytes);
    shelf->pixels = NULL;
}

typedef struct {
    asz_shelf *shelf;
    const float *pixels;
    int64_t first, end; /* on the shelf */
} copy;

static asz_status put_pages(void *shared, int64_t item, int worker) {
    static const float zeros[PAGE_PIXELS];
    (void)worker;
    const copy *self = shared;
    asz_shelf *shelf = self->shelf;
    const int64_t first_page = self->first / PAGE_PIXELS + item * PAGES_AT_ONCE;
    for (int64_t page = first_page; page < first_page + PAGES_AT_ONCE && page * PAGE_PIXELS < self->end;
         page++) {
        const int64_t first = asz_max(self->first, page * PAGE_PIXELS);
        const size_t bytes = (size_t)(asz_min(self->end, (page + 1) * PAGE_PIXELS) - first) * sizeof(float);
        const float *from = self->pixels + (first - self->first);
        if (!shelf->used[page]) {
            if (memcmp(from, zeros, bytes) == 0)
                continue;
            ASZ_TRY(asz_budget_charge(&shelf->setting->images, sizeof zeros));
            shelf->charged_bytes += (int64_t)sizeof zeros;
            shelf->used[page] = 1;
        }
        memcpy(shelf->pixels + first, from, bytes);
    }
    return ASZ_OK;
}

asz_status asz_shelf_put(asz_shelf *shelf, int64_t plane, const float *pixels) {
    const int64_t count = asz_setting_pixels(shelf->setting);
    copy self = {.shelf = shelf, .pixels = pixels, .first = plane * count, .end = (plane + 1) * count};
    return asz_pixels_loop(shelf->setting, asz_ceil_div(count / PAGE_PIXELS + 2, PAGES_AT_ONCE),
                           (double)count, put_pages, &self);
}

const float *asz_shelf_band(void *shelf, int band) {
    const asz_shelf *self = shelf;
    return asz_shelf_plane(self, (int64_t)band * self->setting->planes);
}
