#include "synthesis/job/model_copies.h"

#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/sizes.h"
#include "synthesis/pixels.h"

enum { PAGE_PIXELS = 1024, PAGES_AT_ONCE = 64 };

asz_status asz_model_copies_open(asz_setting *setting, int64_t planes, asz_model_copies *copies) {
    const int64_t pages = asz_ceil_div(asz_size_mul(planes, asz_setting_pixels(setting)), PAGE_PIXELS);
    const int64_t bytes = asz_size_mul(pages, PAGE_PIXELS * sizeof(float) + 1);
    *copies = (asz_model_copies){.setting = setting};
    void *memory =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for %s of models", asz_amount_of(bytes).text);
    (void)madvise(memory, (size_t)bytes, MADV_NOHUGEPAGE);
    copies->pixels = memory;
    copies->used = (uint8_t *)(copies->pixels + pages * PAGE_PIXELS);
    copies->mapped_bytes = bytes;
    return ASZ_OK;
}

void asz_model_copies_close(asz_model_copies *copies) {
    if (copies->pixels == NULL)
        return;
    (void)munmap(copies->pixels, (size_t)copies->mapped_bytes);
    asz_budget_refund(&copies->setting->images, copies->charged_bytes);
    copies->pixels = NULL;
}

typedef struct {
    asz_model_copies *copies;
    const float *pixels;
    int64_t first, end; /* among the pixels of all planes */
} copy;

static asz_status put_pages(void *shared, int64_t item, int worker) {
    static const float zeros[PAGE_PIXELS];
    (void)worker;
    const copy *self = shared;
    asz_model_copies *copies = self->copies;
    const int64_t first_page = self->first / PAGE_PIXELS + item * PAGES_AT_ONCE;
    for (int64_t page = first_page; page < first_page + PAGES_AT_ONCE && page * PAGE_PIXELS < self->end;
         page++) {
        const int64_t first = asz_max(self->first, page * PAGE_PIXELS);
        const size_t bytes = (size_t)(asz_min(self->end, (page + 1) * PAGE_PIXELS) - first) * sizeof(float);
        const float *from = self->pixels + (first - self->first);
        if (!copies->used[page]) {
            if (memcmp(from, zeros, bytes) == 0)
                continue;
            ASZ_TRY(asz_budget_charge(&copies->setting->images, sizeof zeros));
            copies->charged_bytes += (int64_t)sizeof zeros;
            copies->used[page] = 1;
        }
        memcpy(copies->pixels + first, from, bytes);
    }
    return ASZ_OK;
}

asz_status asz_model_copies_put(asz_model_copies *copies, int64_t plane, const float *pixels) {
    const int64_t count = asz_setting_pixels(copies->setting);
    copy self = {.copies = copies, .pixels = pixels, .first = plane * count, .end = (plane + 1) * count};
    return asz_pixels_loop(copies->setting, asz_ceil_div(count / PAGE_PIXELS + 2, PAGES_AT_ONCE),
                           (double)count, put_pages, &self);
}

const float *asz_model_copies_band(void *copies, int band) {
    const asz_model_copies *self = copies;
    return asz_model_copies_plane(self, (int64_t)band * self->setting->planes);
}
