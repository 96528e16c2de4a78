/* A few lines of C that an FFT runs on each element as it loads or stores it. They may change `re` and `im`,
 * and they also see:
 *
 *     index   the element's row-major place within its transform, the axes taken in the array's order
 *     batch   the transform's row-major place among the axes that are not transformed
 *     args    a struct of the caller's, whose pointers lead to where the arrays are
 *
 *     ASZ_FFT_STEP(windowed, float, { const float *window; }, {
 *         re *= args.window[index];
 *         im *= args.window[index];
 *     });
 *
 * A load step may see an element more than once; a store step sees each once, after the normalisation. Both
 * run in no set order. On the real side of a transform `im` is 0, and is not read back. */
#ifndef ANYSIZE_FFT_STEP_H
#define ANYSIZE_FFT_STEP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Steps may use these on either device. On the GPU each is aligned to its size. */
typedef struct {
    float re, im;
} asz_complex64;

typedef struct {
    double re, im;
} asz_complex128;

/* Pairs of re and im, in the plan's precision. Pair i has index + i * index_step, and likewise its batch. */
typedef struct {
    void *values;
    int64_t count, index, index_step, batch, batch_step;
    const void *args;
} asz_fft_points;

enum { ASZ_FFT_MOST_ARGS_BYTES = 256 };

typedef struct {
    const char *text;    /* statements, for arrays on the device */
    const char *members; /* of `args`, in braces; null if there are none */
    size_t args_bytes;
    void (*function)(
        const asz_fft_points *points); /* for arrays on the host; several threads call it at once */
    size_t real_bytes;                 /* of the precision that the function was made for */
} asz_fft_step;

/* Defines the step `name` for both devices, and the type name_args. `real` is float or double, and `members`
 * has at least one member and no comma. */
#define ASZ_FFT_STEP(name, real, members, ...)                                                               \
    typedef struct members name##_args;                                                                      \
    static void name##_on_host(const asz_fft_points *asz_points) {                                           \
        const name##_args args = *(const name##_args *)asz_points->args;                                     \
        for (int64_t asz_i = 0; asz_i < asz_points->count; asz_i++) {                                        \
            const int64_t index = asz_points->index + asz_i * asz_points->index_step;                        \
            const int64_t batch = asz_points->batch + asz_i * asz_points->batch_step;                        \
            real re = ((real *)asz_points->values)[2 * asz_i];                                               \
            real im = ((real *)asz_points->values)[2 * asz_i + 1];                                           \
            (void)args, (void)index, (void)batch;                                                            \
            __VA_ARGS__((real *)asz_points->values)[2 * asz_i] = re;                                         \
            ((real *)asz_points->values)[2 * asz_i + 1] = im;                                                \
        }                                                                                                    \
    }                                                                                                        \
    static const asz_fft_step name = {#__VA_ARGS__, #members, sizeof(name##_args), name##_on_host,           \
                                      sizeof(real)}

#ifdef __cplusplus
}
#endif

#endif
