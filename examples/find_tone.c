/* Finds the strongest drifting tone in a SIGPROC file of total power, and says whether it is the one
 * expected.
 *
 *     find_tone FILE.fil MHZ HZ_PER_SECOND
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 81 };

typedef struct {
    double first_frequency, channel_width, row_time; /* MHz, MHz and seconds */
    int32_t channels, planes;
} axes;

/* Sums for a straight line through the rows' peaks. */
typedef struct {
    double rows, time, channel, time_time, time_channel;
} line_fit;

static bool read_text(FILE *file, char text[TEXT_BYTES]) {
    uint32_t length = 0;
    memset(text, 0, TEXT_BYTES);
    return fread(&length, sizeof length, 1, file) == 1 && length < TEXT_BYTES &&
           fread(text, 1, length, file) == length;
}

static bool read_value(FILE *file, const char *key, axes *found) {
    char ignored[TEXT_BYTES];
    const struct {
        const char *key;
        void *value;
        size_t bytes;
    } numbers[] = {{"fch1", &found->first_frequency, 8},
                   {"foff", &found->channel_width, 8},
                   {"tsamp", &found->row_time, 8},
                   {"nchans", &found->channels, 4},
                   {"nifs", &found->planes, 4},
                   {"tstart", ignored, 8},
                   {"src_raj", ignored, 8},
                   {"src_dej", ignored, 8},
                   {"az_start", ignored, 8},
                   {"za_start", ignored, 8}};
    if (strcmp(key, "source_name") == 0 || strcmp(key, "rawdatafile") == 0)
        return read_text(file, ignored);
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++)
        if (strcmp(key, numbers[i].key) == 0)
            return fread(numbers[i].value, numbers[i].bytes, 1, file) == 1;
    return fread(ignored, sizeof(int32_t), 1, file) == 1;
}

static bool read_header(FILE *file, axes *found) {
    char key[TEXT_BYTES];
    if (!read_text(file, key) || strcmp(key, "HEADER_START") != 0)
        return false;
    while (read_text(file, key)) {
        if (strcmp(key, "HEADER_END") == 0)
            return found->channels > 0 && found->planes == 1;
        if (!read_value(file, key, found))
            break;
    }
    return false;
}

static line_fit follow_peaks(FILE *file, const axes *found) {
    line_fit fit = {0};
    const size_t channels = (size_t)found->channels;
    float *row = calloc(channels, sizeof *row);
    while (row != NULL && fread(row, sizeof *row, channels, file) == channels) {
        size_t peak = 0;
        for (size_t i = 1; i < channels; i++)
            peak = row[i] > row[peak] ? i : peak;
        const double time = (fit.rows++ + 0.5) * found->row_time;
        fit.time += time;
        fit.channel += (double)peak;
        fit.time_time += time * time;
        fit.time_channel += time * (double)peak;
    }
    free(row);
    return fit;
}

static bool report(const line_fit *fit, const axes *found, double put_frequency, double put_drift) {
    const double slope = (fit->rows * fit->time_channel - fit->time * fit->channel) /
                         (fit->rows * fit->time_time - fit->time * fit->time);
    const double frequency =
        found->first_frequency + found->channel_width * (fit->channel - slope * fit->time) / fit->rows;
    const double drift = 1e6 * found->channel_width * slope, width = 1e6 * fabs(found->channel_width);
    const double first_error = 1e6 * (frequency - put_frequency);
    const double last_error = first_error + (drift - put_drift) * fit->rows * found->row_time;
    const bool agrees = fabs(first_error) < width && fabs(last_error) < width;
    printf("Found a tone at %.6f MHz, drifting %.0f Hz/s, in %.0f rows of %d channels.\n", frequency, drift,
           fit->rows, (int)found->channels);
    printf("It was put at   %.6f MHz, drifting %.0f Hz/s.\n", put_frequency, put_drift);
    printf("The two %s one channel (%.0f Hz).\n",
           agrees ? "agree throughout to within" : "differ by more than", width);
    return agrees;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        (void)fputs("Usage: find_tone FILE.fil MHZ HZ_PER_SECOND\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (file == NULL) {
        perror(argv[1]);
        return 1;
    }
    axes found = {0};
    const line_fit fit = read_header(file, &found) ? follow_peaks(file, &found) : (line_fit){0};
    (void)fclose(file);
    if (fit.rows < 2) {
        (void)fprintf(stderr, "%s is not a SIGPROC file with two or more rows of total power\n", argv[1]);
        return 1;
    }
    return report(&fit, &found, strtod(argv[2], NULL), strtod(argv[3], NULL)) ? 0 : 1;
}
