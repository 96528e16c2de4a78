/* CFITSIO makes the header in memory. The pixels go past it, on threads. */
#include <string.h>
#include <time.h>

#include "base/sizes.h"
#include "synthesis/format/big_endian.h"
#include "synthesis/format/fits.h"

/* A file system takes one file's writes in turn, so more threads would only wait. */
enum { PIECE_PIXELS = 1 << 17, MOST_WRITERS = 4, HISTORY_COLUMNS = 72 };

typedef struct {
    fitsfile *file;
    int status;
} header;

/* Cards hold printable ASCII only. */
static void clean_text(char *to, const char *from, size_t most) {
    size_t length = 0;
    for (; length < most && from[length] != '\0'; length++) {
        const unsigned char letter = (unsigned char)from[length];
        to[length] = (char)(letter < ' ' ? ' ' : letter > '~' ? '?' : letter);
    }
    to[length] = '\0';
}

/* A value has 68 columns, and a quote takes two. */
static void put_text(header *self, const char *name, const char *text, const char *comment) {
    size_t length = 0;
    for (int columns = 0; text[length] != '\0' && (columns += 1 + (text[length] == '\'')) <= 68;)
        length++;
    char clean[FLEN_VALUE];
    clean_text(clean, text, length);
    if (length > 0)
        fits_update_key_str(self->file, name, clean, comment, &self->status);
}

static void put_number(header *self, const char *name, double number, const char *comment) {
    if (isfinite(number))
        fits_update_key_dbl(self->file, name, number, -17, comment, &self->status);
}

static void put_axis(header *self, int index, const char *type, const char *unit, const double numbers[3]) {
    static const char *const stems[] = {"CRPIX", "CRVAL", "CDELT"};
    char name[FLEN_KEYWORD] = "";
    fits_make_keyn("CTYPE", index, name, &self->status);
    put_text(self, name, type, NULL);
    for (int i = 0; i < ASZ_COUNT_OF(stems); i++) {
        fits_make_keyn(stems[i], index, name, &self->status);
        put_number(self, name, numbers[i], NULL);
    }
    fits_make_keyn("CUNIT", index, name, &self->status);
    put_text(self, name, unit, NULL);
}

static void put_coordinates(header *self, const asz_sky_image *image) {
    const int64_t middle_x = image->width / 2 + 1, middle_y = image->height / 2 + 1;
    const double ra = image->ra / ASZ_DEGREE;
    put_axis(self, 1, "RA---SIN", "deg",
             (double[]){(double)middle_x + image->centre_l / image->cell_x, ra - 360 * floor(ra / 360),
                        -image->cell_x / ASZ_DEGREE});
    put_axis(self, 2, "DEC--SIN", "deg",
             (double[]){(double)middle_y - image->centre_m / image->cell_y, image->dec / ASZ_DEGREE,
                        image->cell_y / ASZ_DEGREE});
    put_axis(self, 3, "FREQ", "Hz",
             (double[]){1, image->frequency, image->bandwidth > 0 ? image->bandwidth : 1});
    put_axis(self, 4, "STOKES", "", (double[]){1, (double)asz_max(1, __builtin_ffs((int)image->stokes)), 1});
    /* At the north pole the default would turn the sky round. */
    put_number(self, "LONPOLE", 180, NULL);
    put_text(self, "RADESYS", image->equinox == 0 ? "ICRS" : image->equinox < 1984 ? "FK4" : "FK5", NULL);
    if (image->equinox != 0)
        put_number(self, "EQUINOX", image->equinox, NULL);
    put_text(self, "SPECSYS", "TOPOCENT", NULL);
}

/* wcslib warns unless both keys are there, and agree. */
static void put_date(header *self, double mjd) {
    if (!(mjd > 0 && mjd < 1e6))
        return;
    const double milliseconds = round((mjd - ASZ_MJD_OF_1970) * ASZ_DAY_SECONDS * 1000);
    const time_t seconds = (time_t)floor(milliseconds / 1000);
    struct tm date;
    (void)gmtime_r(&seconds, &date);
    char text[FLEN_VALUE];
    const size_t length = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &date);
    (void)snprintf(text + length, sizeof text - length, ".%03d",
                   (int)(milliseconds - 1000 * (double)seconds));
    put_text(self, "DATE-OBS", text, NULL);
    put_number(self, "MJD-OBS", mjd, NULL);
    put_text(self, "TIMESYS", "UTC", NULL);
}

static void put_notes(header *self, const asz_fits_notes *notes) {
    for (int i = 0; i < notes->key_count; i++) {
        const asz_fits_key *key = &notes->keys[i];
        if (key->text != NULL)
            put_text(self, key->name, key->text, key->comment);
        else
            put_number(self, key->name, key->number, key->comment);
    }
    char line[HISTORY_COLUMNS + 1];
    for (const char *rest = notes->history; rest != NULL && *rest != '\0'; rest += strlen(line)) {
        clean_text(line, rest, HISTORY_COLUMNS);
        fits_write_history(self->file, line, &self->status);
    }
}

static void put_keys(header *self, const asz_sky_image *image) {
    put_text(self, "BUNIT", image->unit, NULL);
    put_text(self, "BTYPE", "Intensity", NULL);
    if (image->beam.major > 0) {
        put_number(self, "BMAJ", image->beam.major / ASZ_DEGREE, "[deg]");
        put_number(self, "BMIN", image->beam.minor / ASZ_DEGREE, "[deg]");
        put_number(self, "BPA", image->beam.angle / ASZ_DEGREE, "[deg] from north through east");
    }
    put_text(self, "OBJECT", image->object, NULL);
    put_text(self, "TELESCOP", image->telescope, NULL);
    put_text(self, "OBSERVER", image->observer, NULL);
    put_text(self, "ORIGIN", "anysize", asz_version());
    put_coordinates(self, image);
    put_date(self, image->mjd);
    put_number(self, "WSCIMGWG", image->weight, "the sum of the samples' weights");
}

static void put_sides(header *self, int64_t width, int64_t height) {
    fits_modify_key_lng(self->file, "NAXIS1", width, "&", &self->status);
    fits_modify_key_lng(self->file, "NAXIS2", height, "&", &self->status);
}

/* The image has its true sides only while the cards are copied, or CFITSIO would fill it with zeros. */
static asz_status make_cards(const asz_sky_image *image, const asz_fits_notes *notes, char **cards) {
    header self = {0};
    asz_fits_enter();
    if (fits_create_file(&self.file, "mem://", &self.status) == 0) {
        fits_create_img(self.file, FLOAT_IMG, 4, (long[]){1, 1, 1, 1}, &self.status);
        put_keys(&self, image);
        put_notes(&self, notes != NULL ? notes : &(asz_fits_notes){0});
        put_sides(&self, image->width, image->height);
        fits_hdr2str(self.file, 0, NULL, 0, cards, &(int){0}, &self.status);
        put_sides(&self, 1, 1);
        asz_fits_close(self.file);
    }
    asz_fits_leave();
    return asz_fits_check(self.status, "make a FITS header");
}

typedef struct {
    asz_outputs *outputs;
    int64_t file, start, count;
    const float *pixels;
    float *pieces; /* one for each worker */
} transfer;

static asz_status write_piece(void *shared, int64_t item, int worker) {
    const transfer *self = shared;
    const int64_t first = item * PIECE_PIXELS, count = asz_min(PIECE_PIXELS, self->count - first);
    float *piece = self->pieces + (int64_t)worker * PIECE_PIXELS;
    asz_swap_floats(piece, self->pixels + first, count);
    return asz_outputs_write(self->outputs, self->file, self->start + 4 * first, piece, 4 * count);
}

static asz_status pad(const transfer *self, int64_t end, char filler) {
    char block[ASZ_FITS_BLOCK_BYTES];
    memset(block, filler, sizeof block);
    return asz_outputs_write(self->outputs, self->file, end, block, asz_round_up(end, sizeof block) - end);
}

static asz_status write_all(transfer *self, asz_pool *pool, const char *cards) {
    const int64_t card_bytes = (int64_t)strlen(cards);
    self->start = asz_round_up(card_bytes, ASZ_FITS_BLOCK_BYTES);
    ASZ_TRY(asz_outputs_write(self->outputs, self->file, 0, cards, card_bytes));
    ASZ_TRY(pad(self, card_bytes, ' '));
    ASZ_TRY(asz_parallel_for(pool, asz_ceil_div(self->count, PIECE_PIXELS), MOST_WRITERS, write_piece, self));
    return pad(self, self->start + 4 * self->count, 0);
}

asz_status asz_fits_image_write(asz_outputs *outputs, int64_t file, asz_pool *pool,
                                const asz_sky_image *image, const asz_fits_notes *notes) {
    transfer self = {
        .outputs = outputs, .file = file, .count = image->width * image->height, .pixels = image->pixels};
    self.pieces = malloc(sizeof(float) * PIECE_PIXELS * MOST_WRITERS);
    if (self.pieces == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to write it", asz_outputs_path(outputs, file));
    char *cards = NULL;
    asz_status status = make_cards(image, notes, &cards);
    if (status == ASZ_OK && cards != NULL)
        status = write_all(&self, pool, cards);
    free(cards);
    free(self.pieces);
    return status;
}
