/* Opening a file, and looking at its groups where the tables leave something open. */
#include "synthesis/format/uvfits.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/list.h"
#include "base/sizes.h"
#include "image/problem.h"

/* No baseline, even to a satellite, is so many light seconds long. */
#define TOO_MANY_SECONDS 30.0

enum { SAMPLED_GROUPS = 32, MOST_UNLISTED_STATIONS = 1 << 16 };

static asz_status look_at(const asz_uvfits *self, int64_t group, double values[ASZ_GROUP_ROLES]) {
    char parameters[999 * sizeof(double)];
    ASZ_TRY(asz_uvfits_read_bytes(self, self->start + group * self->group_bytes, parameters,
                                  self->parameter_bytes));
    asz_uvfits_parameters(self, parameters, values);
    return ASZ_OK;
}

/* The standard has seconds, often as wavelengths with a PSCAL. UU-L is used for both units. */
static asz_status find_unit(asz_uvfits *self) {
    const int64_t step = asz_ceil_div(self->groups, SAMPLED_GROUPS);
    int64_t too_long = 0, others = 0;
    for (int64_t group = 0; group < self->groups; group += step) {
        double values[ASZ_GROUP_ROLES];
        ASZ_TRY(look_at(self, group, values));
        const double length = hypot(values[ASZ_GROUP_U], values[ASZ_GROUP_V]);
        too_long += length > TOO_MANY_SECONDS;
        others += length > 0 && length < 2;
    }
    if (too_long > others && !self->may_be_wavelengths)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "its UU and VV are too large to be seconds, as UVFITS has them; if they are "
                        "wavelengths, set their PSCAL and that of WW to 1 / frequency");
    self->metres = ASZ_LIGHT_SPEED / (too_long > others ? self->reference_frequency : 1);
    return ASZ_OK;
}

static asz_status add_groups(asz_uvfits_setup *setup, int64_t first, int64_t count) {
    const int64_t runs = setup->run_count;
    if (runs == 0 || setup->runs[runs - 1].first_group + setup->runs[runs - 1].count != first) {
        ASZ_TRY(ASZ_RESERVE_ARRAY(setup->runs, setup->run_capacity, runs + 1));
        setup->runs[setup->run_count++] = (asz_group_run){first, setup->rows, 0};
    }
    setup->runs[setup->run_count - 1].count += count;
    setup->rows += count;
    return ASZ_OK;
}

static asz_status add_to_its_setup(asz_uvfits *self, int64_t group, int number) {
    for (int i = 0; i < self->setup_count; i++)
        if (self->setup_count == 1 || self->setups[i].number == number)
            return add_groups(&self->setups[i], group, 1);
    return ASZ_FAIL(ASZ_BAD_INPUT, "a row has FREQSEL %d, which its FQ table lacks", number);
}

/* Only for a file with several setups, or without a table that it could need. */
static asz_status scan(asz_uvfits *self, bool stations_unknown, bool sources_unknown) {
    int lowest = 1, highest = 1, source = 0;
    for (int64_t group = 0; group < self->groups; group++) {
        double values[ASZ_GROUP_ROLES];
        ASZ_TRY(asz_pool_check(NULL));
        ASZ_TRY(look_at(self, group, values));
        ASZ_TRY(add_to_its_setup(self, group, asz_vis_whole(values[ASZ_GROUP_SETUP])));
        if (sources_unknown && group > 0 && asz_vis_whole(values[ASZ_GROUP_SOURCE]) != source)
            return ASZ_FAIL(
                ASZ_BAD_INPUT,
                "it has several sources, but no SU table gives their positions; it may be truncated");
        source = asz_vis_whole(values[ASZ_GROUP_SOURCE]);
        int stations[2], subarray;
        asz_uvfits_baseline(self, values, stations, &subarray);
        lowest = (int)asz_clamp(asz_min(stations[0], stations[1]), 0, lowest);
        highest = (int)asz_clamp(asz_max(stations[0], stations[1]), highest, MOST_UNLISTED_STATIONS);
    }
    if (stations_unknown) {
        self->subarrays[0] = (asz_subarray){lowest, highest - lowest + 1, self->file.station_count};
        self->file.station_count += highest - lowest + 1;
    }
    return ASZ_OK;
}

static asz_status list_rows(asz_uvfits *self) {
    const bool stations_unknown = self->subarrays[0].count == 0;
    const bool sources_unknown = self->has[ASZ_GROUP_SOURCE] && self->source_numbers == NULL;
    ASZ_TRY(stations_unknown || sources_unknown || self->setup_count > 1
                ? scan(self, stations_unknown, sources_unknown)
                : add_groups(self->setups, 0, self->groups));
    for (int w = 0; w < self->file.window_count; w++) {
        self->file.windows[w].rows = self->setups[w / self->bands.length].rows;
        self->file.windows[w].row_set = 1 + (int)(w / self->bands.length);
        if (self->bands.stride == self->channels.length * self->channels.stride)
            self->file.windows[w].following = (int)(self->bands.length - 1 - w % self->bands.length);
    }
    return ASZ_OK;
}

static asz_status describe(asz_uvfits *self) {
    struct stat facts;
    self->descriptor = open(self->file.path, O_RDONLY | O_CLOEXEC);
    if (self->descriptor < 0 || fstat(self->descriptor, &facts) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%m");
    self->file_bytes = facts.st_size;
    fitsfile *file = NULL;
    asz_fits_enter();
    asz_status status = asz_fits_open(self->descriptor, &file);
    if (status == ASZ_OK)
        status = asz_uvfits_read_header(self, file);
    if (status == ASZ_OK)
        status = asz_uvfits_read_tables(self, file);
    asz_fits_close(file);
    asz_fits_leave();
    ASZ_TRY(status);
    ASZ_TRY(asz_vis_check_description(&self->file));
    ASZ_TRY(find_unit(self));
    return list_rows(self);
}

static void close_file(asz_vis_file *file) {
    asz_uvfits *self = (asz_uvfits *)file;
    if (self->descriptor >= 0)
        (void)close(self->descriptor);
    for (int i = 0; i < self->setup_count; i++)
        free(self->setups[i].runs);
    free(self->setups);
    free(self->source_numbers);
    asz_vis_free_description(file);
    free(self);
}

asz_status asz_uvfits_open(const char *path, asz_vis_file **file) {
    *file = NULL;
    asz_uvfits *self = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to open it", path);
    self->file = (asz_vis_file){.path = path,
                                .format = ASZ_FORMAT_UVFITS,
                                .read = asz_uvfits_read,
                                .open_writer = asz_uvfits_open_writer,
                                .close = close_file};
    const asz_status status = asz_vis_blame(&self->file, describe(self));
    if (status == ASZ_OK)
        *file = &self->file;
    else
        close_file(&self->file);
    return status;
}
