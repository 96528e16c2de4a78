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
    /* For arrays on the host. Several threads call it at once. */
    void (*function)(const asz_fft_points *points);
    size_t real_bytes; /* of the precision that the function was made for */
} asz_fft_step;

/* Defines the step `name` for both devices, and the type name_args. `real` is float or double, and `members`
 * has at least one member and no comma. The GPU gets the statements as they are written, without the host's
 * macros. They must run to their end: `return` is a compile error. */
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
#define ASZ_FFT_STEP(name, real, members, ...)                                                               \
    typedef struct members name##_args;                                                                      \
    typedef struct { real re, im; } name##_value;                                                            \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wreturn-type\"")                         \
    static inline name##_value name##_at(real re, real im, const int64_t index, const int64_t batch,         \
                                         const name##_args args) {                                           \
        (void)index, (void)batch, (void)args;                                                                \
        { __VA_ARGS__ }                                                                                      \
        const name##_value asz_value = {re, im};                                                             \
        return asz_value;                                                                                    \
    }                                                                                                        \
    _Pragma("GCC diagnostic pop")                                                                            \
    static void name##_on_host(const asz_fft_points *asz_given) {                                            \
        const asz_fft_points asz_run = *asz_given;                                                           \
        const name##_args asz_args = *(const name##_args *)asz_run.args;                                     \
        real *asz_pair = (real *)asz_run.values;                                                             \
        for (int64_t asz_i = 0; asz_i < asz_run.count; asz_i++, asz_pair += 2) {                             \
            const name##_value asz_value =                                                                   \
                name##_at(asz_pair[0], asz_pair[1], asz_run.index + asz_i * asz_run.index_step,              \
                          asz_run.batch + asz_i * asz_run.batch_step, asz_args);                             \
            asz_pair[0] = asz_value.re, asz_pair[1] = asz_value.im;                                          \
        }                                                                                                    \
    }                                                                                                        \
    static const asz_fft_step name = {#__VA_ARGS__, #members, sizeof(name##_args), name##_on_host,           \
                                      sizeof(real)}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#ifdef __cplusplus
}
#endif

#endif
