/* Makes an image from a grid of visibilities that is in ordinary host memory, and is eight times as large as
 * the memory that the GPU may use.
 *
 *     large_grid [SIDE]
 */
#include <complex.h>
#include <math.h>

#include "anysize/fft.h"
#include "example.h"

typedef struct {
    int64_t row, column;
    float flux;
} source;

/* A point in the sky is a wave across the grid. */
static void add_wave(float complex *grid, int64_t side, source point) {
    float complex *roots = zeros(side, sizeof *roots);
    for (int64_t i = 0; i < side; i++)
        roots[i] = (float complex)(point.flux * cexp(-2 * M_PI * I * (double)i / (double)side));
    for (int64_t v = 0; v < side; v++)
        for (int64_t u = 0; u < side; u++)
            grid[v * side + u] += roots[(v * point.row + u * point.column) % side];
    free(roots);
}

int main(int argc, char **argv) {
    const int64_t side = size_argument(argc, argv, "SIDE", 256, 6000);
    const int64_t budget = side * side * (int64_t)(sizeof(float complex) / 8);
    asz_context *context = NULL;
    MUST(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU, .memory = budget}, &context));

    enum { SOURCES = 2 };
    const source sky[SOURCES] = {{side / 3, 7, 1}, {side - 2, side / 2 + 5, 0.25F}};
    float complex *grid = zeros(side * side, sizeof *grid);
    for (int i = 0; i < SOURCES; i++)
        add_wave(grid, side, sky[i]);

    const asz_fft_options to_image = {.rank = 2,
                                      .shape = (int64_t[]){side, side},
                                      .kind = ASZ_IFFT,
                                      .in_place = true,
                                      .engine = ASZ_ENGINE_GPU};
    MUST(asz_fft(context, &to_image, grid, grid, NULL));
    printf("transformed a grid of %.1f MiB within a budget of %.1f MiB\n",
           (double)(side * side) * sizeof *grid / 0x1p20, (double)budget / 0x1p20);

    /* Without the sources, nothing should be left. */
    for (int i = 0; i < SOURCES; i++)
        grid[sky[i].row * side + sky[i].column] -= sky[i].flux;
    int64_t right = 0;
    for (int64_t i = 0; i < side * side; i++)
        right += cabsf(grid[i]) < 1e-5F;
    printf("%" PRId64 " of %" PRId64 " pixels are wrong\n", side * side - right, side * side);
    free(grid);
    asz_context_close(context);
    return right != side * side;
}
