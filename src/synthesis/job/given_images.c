#include "synthesis/job/given_images.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "synthesis/job/products.h"
#include "synthesis/pixels.h"

static const double degrees = 180 / M_PI, arcseconds = 180 / M_PI * 3600;
static const double slack_pixels = 0.05;
static const double header_rounding = 1e-13; /* radians */

static asz_status check_centre(const char *path, const asz_sky_image *image, double ra, double dec) {
    const double apart = hypot(remainder(image->ra - ra, 2 * M_PI) * cos(dec), image->dec - dec);
    if (apart <= slack_pixels * image->cell_y + header_rounding)
        return ASZ_OK;
    return ASZ_FAIL(
        ASZ_BAD_INPUT,
        "%s: its phase centre (%.10g, %.10g degrees) is %.3g arcsec from the data's (%.10g, %.10g)", path,
        image->ra * degrees, image->dec * degrees, apart * arcseconds, ra * degrees, dec * degrees);
}

static asz_status check_size(const char *path, const asz_sky_image *image, const asz_sky_image *like,
                             const char *like_what) {
    if (image->width == like->width && image->height == like->height)
        return ASZ_OK;
    return ASZ_FAIL(ASZ_BAD_INPUT,
                    "%s: it has %" PRId64 " x %" PRId64 " pixels, and %s %" PRId64 " x %" PRId64, path,
                    image->width, image->height, like_what, like->width, like->height);
}

static bool is_near(double a, double b, double cell) {
    return fabs(a - b) <= slack_pixels * cell;
}

static asz_status check_geometry(const char *path, const asz_sky_image *image, const asz_sky_image *like,
                                 const char *like_what) {
    ASZ_TRY(check_size(path, image, like, like_what));
    const double x = (double)like->width / 2, y = (double)like->height / 2;
    if (!is_near(x * image->cell_x, x * like->cell_x, like->cell_x) ||
        !is_near(y * image->cell_y, y * like->cell_y, like->cell_y))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: it has cells of %.7g x %.7g arcsec, and %s %.7g x %.7g", path,
                        image->cell_x * arcseconds, image->cell_y * arcseconds, like_what,
                        like->cell_x * arcseconds, like->cell_y * arcseconds);
    if (!is_near(image->centre_l, like->centre_l, like->cell_x) ||
        !is_near(image->centre_m, like->centre_m, like->cell_y))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: its reference pixel is (%.4g, %.4g) pixels from that of %s", path,
                        (image->centre_l - like->centre_l) / like->cell_x,
                        (like->centre_m - image->centre_m) / like->cell_y, like_what);
    return check_centre(path, image, like->ra, like->dec);
}

static asz_status check_finite(const asz_setting *setting, const char *path, const asz_sky_image *image) {
    asz_pixel_totals totals = {0};
    ASZ_TRY(asz_pixels_measure(setting, image->pixels, &totals));
    for (int64_t i = 0; !isfinite(totals.sum) && i < image->width * image->height; i++)
        if (!isfinite(image->pixels[i]))
            return ASZ_FAIL(ASZ_BAD_INPUT, "%s: the model's pixel (%" PRId64 ", %" PRId64 ") is %s", path,
                            i % image->width, i / image->width, isnan(image->pixels[i]) ? "NaN" : "infinite");
    return ASZ_OK;
}

static asz_status take_geometry(asz_setting *setting, const char *path, const asz_sky_image *image) {
    if (!(image->cell_x > 0))
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: the model has no coordinates on the sky", path);
    asz_sky_image square = *image;
    square.cell_y = square.cell_x;
    ASZ_TRY(check_geometry(path, image, &square, "a model must have square ones, such as"));
    setting->options.width = image->width;
    setting->options.height = image->height;
    setting->options.cell = image->cell_x;
    setting->centre_l = image->centre_l;
    setting->centre_m = image->centre_m;
    return ASZ_OK;
}

typedef struct {
    asz_setting *setting;
    asz_sky_image *like;
    const char *like_what;
    asz_paths paths;
    asz_model_copies *copies;
} reading;

static asz_status keep_copy(reading *self, int64_t number, const asz_sky_image *image) {
    const char *path = self->paths.paths[number];
    if (self->like->width == 0) {
        ASZ_TRY(take_geometry(self->setting, path, image));
        ASZ_TRY(check_centre(path, image, self->like->ra, self->like->dec));
        *self->like = *image;
        self->like->pixels = NULL;
        self->like_what = path;
    }
    ASZ_TRY(check_geometry(path, image, self->like, self->like_what));
    ASZ_TRY(check_finite(self->setting, path, image));
    if (number == 0)
        ASZ_TRY(asz_model_copies_open(self->setting, self->paths.count, self->copies));
    return asz_model_copies_put(self->copies, number, image->pixels);
}

static asz_status read_all(reading *self, asz_image_kind kind) {
    for (int band = 0; band < self->setting->options.channels_out; band++)
        for (int plane = 0; plane < self->setting->planes; plane++)
            ASZ_TRY(asz_product_add_path(self->setting, (asz_product){kind, band, plane}, &self->paths));
    for (int64_t i = 0; i < self->paths.count; i++) {
        asz_sky_image image = {0};
        ASZ_TRY(asz_sky_image_read(self->paths.paths[i], &image));
        const asz_status status = keep_copy(self, i, &image);
        free(image.pixels);
        ASZ_TRY(status);
    }
    return ASZ_OK;
}

asz_status asz_models_read(asz_setting *setting, asz_image_kind kind, asz_sky_image like,
                           asz_model_copies *copies) {
    reading self = {.setting = setting, .like = &like, .like_what = "the image", .copies = copies};
    const asz_status status = read_all(&self, kind);
    asz_paths_free(&self.paths);
    return status;
}

static asz_status take_mask(asz_setting *setting, const asz_sky_image *image, const asz_sky_image *like,
                            asz_memory *mask) {
    const char *path = setting->options.clean.mask;
    ASZ_TRY(image->cell_x != 0 ? check_geometry(path, image, like, "the image")
                               : check_size(path, image, like, "the image"));
    const int64_t count = asz_setting_pixels(setting);
    ASZ_TRY(asz_host_alloc(&setting->images, count, mask));
    uint8_t *restrict bytes = mask->data, any = 0;
    const float *restrict pixels = image->pixels;
    for (int64_t i = 0; i < count; i++)
        any |= bytes[i] = fabsf(pixels[i]) > 0; /* which a blank is not */
    if (!any)
        asz_setting_warn(setting, "%s: the mask is zero everywhere, so nothing is cleaned", path);
    return ASZ_OK;
}

asz_status asz_mask_read(asz_setting *setting, const asz_sky_image *like, asz_memory *mask) {
    asz_sky_image image = {0};
    ASZ_TRY(asz_sky_image_read(setting->options.clean.mask, &image));
    const asz_status status = take_mask(setting, &image, like, mask);
    free(image.pixels);
    return status;
}
