/* A window's samples as vectors. A sample is one to four 32-bit words, and its parts are Re X, Im X and, with
 * two polarisations, Re Y, Im Y. Part of steps.c. */
#ifndef ASZ_SPEC_CPU_SAMPLES_H
#define ASZ_SPEC_CPU_SAMPLES_H

#include "base/sizes.h"
#include "dialect/shuffle.h"
#include "spec/cpu/window.h"
#include "spec/math/unpack.h"

enum { MOST_PARTS = 4 };

/* A constant in each kernel. */
typedef struct {
    int bits;
    bool floating;
    int polarisations;
} sample_format;

ASZ_INLINE int bytes_in(sample_format format) {
    return asz_spec_value_bytes(format.bits) * format.polarisations;
}

ASZ_INLINE int words_in(sample_format format) {
    return (bytes_in(format) + 3) / 4;
}

ASZ_INLINE int word_of(int part, sample_format format) {
    return part * format.bits / 32;
}

/* One word of neighbouring samples, which go one to each lane. */
ASZ_INLINE asz_bits load_word(const uint8_t *from, int word, sample_format format) {
    if (words_in(format) == 1)
        return asz_load_words(from, bytes_in(format));
    asz_real words[MOST_PARTS];
    ASZ_UNROLL
    for (int i = 0; i < words_in(format); i += 2) {
        words[i] = asz_load(from + i * sizeof(asz_real));
        words[i + 1] = asz_load(from + (i + 1) * sizeof(asz_real));
        asz_unzip(&words[i], &words[i + 1]);
    }
    if (words_in(format) == MOST_PARTS)
        asz_unzip(&words[word % 2], &words[word % 2 + 2]);
    return (asz_bits)words[word];
}

/* From the word that has the part. */
ASZ_INLINE asz_real unpack_part(asz_bits word, int part, sample_format format) {
    if (format.floating)
        return format.bits == 32 ? asz_float_of_bits(word) : asz_half_field(word, 16 * (part % 2));
    const int place = format.bits == 16 ? 0 : part / 2;
    const asz_complex z =
        format.bits > 2 ? asz_unpack(word, place, format.bits)
                        : asz_scale(asz_signed_field(word, 8 * place, 2), asz_unpack(word, 2 * place, 2));
    return part % 2 == 0 ? z.re : z.im;
}

/* Each polarisation is a stream, `pitch` points after the last. */
ASZ_INLINE asz_real *part_at(asz_complex *point, int64_t pitch, int part) {
    return part % 2 == 0 ? &point[part / 2 * pitch].re : &point[part / 2 * pitch].im;
}

ASZ_INLINE void unpack_word(asz_bits packed, int word, sample_format format, asz_complex *to, int64_t pitch) {
    ASZ_UNROLL
    for (int part = 0; part < 2 * format.polarisations; part++)
        if (word_of(part, format) == word)
            *part_at(to, pitch, part) = unpack_part(packed, part, format);
}

/* Lanes past a frame's end hold the next frame's samples, which may be infinite. */
ASZ_INLINE void clear_lanes(asz_complex *point, int64_t pitch, int polarisations, int64_t first) {
    for (int part = 0; part < 2 * polarisations; part++)
        for (int64_t lane = asz_max(0, first); lane < ASZ_LANES; lane++)
            (*part_at(point, pitch, part))[lane] = 0;
}

#endif
