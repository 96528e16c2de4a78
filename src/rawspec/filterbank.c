#include "rawspec_fbutils.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "rawspec/report.h"
#include "spec/format/filterbank.h"

static asz_filterbank encode(const fb_hdr_t *given) {
    asz_filterbank_header header = {.machine = given->machine_id,
                                    .telescope = given->telescope_id,
                                    .data_type = given->data_type,
                                    .beams = given->nbeams,
                                    .beam = given->ibeam,
                                    .bits = given->nbits,
                                    .planes = abs(given->nifs),
                                    .channels = given->nchans,
                                    .right_ascension = given->src_raj,
                                    .declination = given->src_dej,
                                    .azimuth = given->az_start,
                                    .zenith_angle = given->za_start,
                                    .first_frequency = given->fch1,
                                    .channel_width = given->foff,
                                    .start_mjd = given->tstart,
                                    .row_time = given->tsamp};
    asz_filterbank_take_text(given->source_name, header.source);
    asz_filterbank_take_text(given->rawdatafile, header.raw_file);
    asz_filterbank encoded;
    asz_filterbank_encode(&header, &encoded);
    return encoded;
}

void *fb_buf_write_header(void *buffer, const fb_hdr_t *header) {
    const asz_filterbank encoded = encode(header);
    return mempcpy(buffer, encoded.header, (size_t)encoded.header_bytes);
}

ssize_t fb_fd_write_header(int fd, const fb_hdr_t *header) {
    const asz_filterbank encoded = encode(header);
    for (ssize_t done = 0, written; done < encoded.header_bytes; done += written) {
        written = TEMP_FAILURE_RETRY(write(fd, encoded.header + done, (size_t)(encoded.header_bytes - done)));
        if (written < 0)
            return -asz_rawspec_report(ASZ_FAIL(ASZ_IO_ERROR, "cannot write a filterbank header: %m"));
    }
    return encoded.header_bytes;
}

/* The recorders' configure scripts know the library by this function. */
int32_t fb_fd_read_int(int fd, int32_t *value) {
    int32_t found = 0;
    if (TEMP_FAILURE_RETRY(read(fd, &found, sizeof found)) != sizeof found)
        found = 0;
    if (value != NULL)
        *value = found;
    return found;
}

int fb_telescope_id(const char *name) {
    return asz_filterbank_telescope(name);
}
