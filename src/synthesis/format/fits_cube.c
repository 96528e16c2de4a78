#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/sizes.h"
#include "synthesis/format/fits.h"

/* The primary unit, or else the first extension with an image, which may be compressed in tiles. */
static asz_status find_image(fitsfile *file, int *rank) {
    int status = 0, kind = IMAGE_HDU;
    for (; status == 0; fits_movrel_hdu(file, 1, &kind, &status))
        if (kind == IMAGE_HDU && fits_get_img_dim(file, rank, &status) == 0 && *rank >= 2)
            return ASZ_OK;
    if (status == END_OF_FILE)
        return ASZ_FAIL(ASZ_BAD_INPUT, "this FITS file holds no image");
    return asz_fits_check(status, "read the header");
}

static asz_status read_shape(fitsfile *file, asz_fits_cube *cube) {
    int rank = 0, bits = 0, status = 0;
    ASZ_TRY(find_image(file, &rank));
    if (rank > ASZ_MOST_CUBE_AXES + 2)
        return ASZ_FAIL(ASZ_BAD_INPUT, "it has %d axes, and the limit is %d", rank, ASZ_MOST_CUBE_AXES + 2);
    LONGLONG lengths[ASZ_MOST_CUBE_AXES + 2] = {0}, start = 0, end = 0;
    fits_get_img_paramll(file, rank, &bits, &rank, lengths, &status);
    fits_get_hduaddrll(file, NULL, &start, &end, &status);
    ASZ_TRY(asz_fits_check(status, "read the header"));
    cube->integers = bits > 0;
    cube->sky.width = lengths[0];
    cube->sky.height = lengths[1];
    cube->axis_count = rank - 2;
    cube->planes = 1;
    for (int i = 0; i < cube->axis_count; i++) {
        cube->axes[i] = (asz_fits_axis){.length = lengths[i + 2], .stride = cube->planes};
        cube->planes = asz_size_mul(cube->planes, lengths[i + 2]);
    }
    if (asz_max(lengths[0], lengths[1]) > ASZ_MOST_IMAGE_SIDE)
        return ASZ_FAIL(ASZ_BAD_INPUT, "it has %lld x %lld pixels, and the limit is %d a side", lengths[0],
                        lengths[1], ASZ_MOST_IMAGE_SIDE);
    const int64_t bytes = asz_size_mul(lengths[0] * lengths[1] * abs(bits / 8), cube->planes);
    if (bytes <= 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "its image has no pixels");
    return asz_fits_check_length(file,
                                 fits_is_compressed_image(file, &status) ? end : asz_size_add(start, bytes));
}

static asz_status open_descriptor(int descriptor, asz_fits_cube *cube) {
    fitsfile *file = NULL;
    ASZ_TRY(asz_fits_open(descriptor, &file));
    cube->handle = file;
    ASZ_TRY(read_shape(file, cube));
    return asz_fits_sky_read(file, cube);
}

asz_status asz_fits_cube_open(const char *path, asz_fits_cube *cube) {
    *cube = (asz_fits_cube){.path = path};
    asz_file_format format;
    ASZ_TRY(asz_file_identify(path, &format));
    if (format != ASZ_FORMAT_FITS_IMAGE && format != ASZ_FORMAT_FITS && format != ASZ_FORMAT_GZIP)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %s, not a FITS image", path, asz_file_format_name(format));
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", path);
    asz_fits_enter();
    const asz_status status = open_descriptor(descriptor, cube);
    asz_fits_leave();
    (void)close(descriptor);
    if (status != ASZ_OK && format == ASZ_FORMAT_GZIP && cube->handle == NULL)
        return ASZ_FAIL(status, "%s is compressed with gzip, and is damaged or not a FITS image", path);
    return status == ASZ_OK ? ASZ_OK : ASZ_FAIL(status, "%s: %s", path, asz_error_message());
}

void asz_fits_cube_close(asz_fits_cube *cube) {
    asz_fits_enter();
    asz_fits_close(cube->handle);
    asz_fits_leave();
    cube->handle = NULL;
}

const asz_fits_axis *asz_fits_cube_axis(const asz_fits_cube *cube, const char *type) {
    for (int i = 0; i < cube->axis_count; i++)
        if (strncmp(cube->axes[i].type, type, strlen(type)) == 0)
            return &cube->axes[i];
    return NULL;
}

static void exchange(float *a, float *b, int64_t count, int64_t b_step) {
    for (int64_t i = 0; i < count; i++) {
        const float kept = a[i];
        a[i] = b[i * b_step];
        b[i * b_step] = kept;
    }
}

static void orient(const asz_fits_cube *cube, float *plane) {
    const int64_t width = cube->sky.width, height = cube->sky.height;
    for (int64_t y = 0; cube->flip_x && y < height; y++)
        exchange(plane + y * width, plane + (y + 1) * width - 1, width / 2, -1);
    for (int64_t y = 0; cube->flip_y && y < height / 2; y++)
        exchange(plane + y * width, plane + (height - 1 - y) * width, width, 1);
}

asz_status asz_fits_cube_read(const asz_fits_cube *cube, int64_t first_plane, int64_t count, float *pixels) {
    if (first_plane < 0 || count < 0 || count > cube->planes - first_plane)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s has only %" PRId64 " planes", cube->path, cube->planes);
    const int64_t plane = cube->sky.width * cube->sky.height;
    int status = 0, any_blank = 0;
    asz_fits_enter();
    const bool has_blanks = cube->integers || fits_is_compressed_image(cube->handle, &status);
    /* CFITSIO's own reading of these depends on the locale. */
    fits_set_bscale(cube->handle, asz_fits_number(cube->handle, "BSCALE", 0, 1),
                    asz_fits_number(cube->handle, "BZERO", 0, 0), &status);
    fits_read_img_flt(cube->handle, 0, first_plane * plane + 1, count * plane, has_blanks ? NAN : 0, pixels,
                      &any_blank, &status);
    asz_fits_leave();
    if (asz_fits_check(status, "read the pixels") != ASZ_OK)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: %s", cube->path, asz_error_message());
    for (int64_t i = 0; i < count; i++)
        orient(cube, pixels + i * plane);
    return ASZ_OK;
}

static asz_status read_first_plane(const asz_fits_cube *cube, asz_sky_image *image) {
    *image = cube->sky;
    image->pixels = malloc((size_t)(image->width * image->height) * sizeof(float));
    if (image->pixels == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory for its pixels", cube->path);
    return asz_fits_cube_read(cube, 0, 1, image->pixels);
}

asz_status asz_sky_image_read(const char *path, asz_sky_image *image) {
    *image = (asz_sky_image){0};
    asz_fits_cube cube;
    asz_status status = asz_fits_cube_open(path, &cube);
    if (status == ASZ_OK)
        status = read_first_plane(&cube, image);
    asz_fits_cube_close(&cube);
    if (status != ASZ_OK) {
        free(image->pixels);
        image->pixels = NULL;
    }
    return status;
}
