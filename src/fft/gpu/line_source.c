/* The text of a sweep's steps, and what the planner needs to know of them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "base/text.h"
#include "fft/gpu/lines.h"

enum { LINE_BYTES = 128 };

static bool is_packed(const asz_sweep *sweep) {
    return sweep->sides != ASZ_COMPLEX_TO_COMPLEX && sweep->transform.length % 2 == 0;
}

asz_transform asz_gpu_lines_transform(const asz_sweep *sweep) {
    asz_transform transform = sweep->transform;
    transform.length /= is_packed(sweep) ? 2 : 1;
    if (sweep->sides != ASZ_COMPLEX_TO_COMPLEX)
        transform.inverse = sweep->sides == ASZ_COMPLEX_TO_REAL;
    return transform;
}

static asz_spectrum spectrum_of(const asz_sweep *sweep) {
    if (sweep->sides == ASZ_REAL_TO_COMPLEX)
        return is_packed(sweep) ? ASZ_UNPACKS_BINS : ASZ_STORES_HALF;
    if (sweep->sides == ASZ_COMPLEX_TO_REAL)
        return is_packed(sweep) ? ASZ_PACKS_BINS : ASZ_LOADS_HALF;
    return ASZ_WHOLE_SPECTRUM;
}

static bool lie_across(int64_t between_lines, int64_t between_points) {
    return between_lines != 0 && llabs(between_lines) < llabs(between_points);
}

/* Enough to fill a cache line. With neighbours on one side only, a tile's slots must serve both. */
static int bundle_of(const asz_sweep *sweep, bool loads_across, bool stores_across) {
    if (!loads_across && !stores_across)
        return 1;
    const bool both =
        (loads_across || sweep->from == ASZ_NO_ARRAY) && (stores_across || sweep->to == ASZ_NO_ARRAY);
    const int64_t most = both ? LINE_BYTES / asz_complex_bytes(sweep->transform.precision) : 4;
    return (int)asz_min(most, asz_power_of_two_within(2 * asz_min(sweep->loops[0].count, most) - 1));
}

asz_step_traits asz_gpu_lines_traits(const asz_sweep *sweep) {
    const bool halved = sweep->sides != ASZ_COMPLEX_TO_COMPLEX && !is_packed(sweep);
    const int bytes = asz_complex_bytes(sweep->transform.precision) / (halved ? 2 : 1);
    const bool loads_across = lie_across(sweep->loops[0].from, sweep->axis.from);
    const bool stores_across = lie_across(sweep->loops[0].to, sweep->axis.to);
    return (asz_step_traits){.streams = 1,
                             .one_frame = true,
                             .spectrum = spectrum_of(sweep),
                             .loads_interleaved = loads_across,
                             .stores_interleaved = stores_across,
                             .bundle = bundle_of(sweep, loads_across, stores_across),
                             .frames = 1,
                             .load_bytes = bytes,
                             .store_bytes = bytes};
}

/* A step's macros end with it. */
static void forget_macros(asz_text *text, const char *lines) {
    for (const char *line = lines; line != NULL; line = strchr(line + 1, '\n')) {
        char name[256];
        if (sscanf(line, " # define %255[A-Za-z0-9_]", name) == 1)
            asz_text_add(text, "#undef %s\n", name);
        if (*line == '\0')
            break;
    }
}

/* `end` is "load" or "store". The caller's lines are numbered from 1, and so are the members. */
static void write_callers_step(asz_text *text, const char *end, const asz_fft_step *step) {
    const bool has_members = step != NULL && step->members != NULL;
    asz_text_add(text, "typedef struct\n#line 1 \"%s step's members\"\n%s\nasz_%s_args;\n", end,
                 has_members ? asz_text_skip_mark(step->members) : "{ char nothing; }", end);
    asz_text_add(text,
                 "#line 1 \"%s step's args_bytes\"\n"
                 "ASZ_STATIC_ASSERT(sizeof(asz_%s_args) == %zu && __alignof__(asz_%s_args) <= 8,"
                 " \"the members must have the stated size, and an alignment of at most 8\");\n",
                 end, end, has_members ? step->args_bytes : 1, end);
    const char *lines = step != NULL ? asz_text_skip_mark(step->text) : "";
    asz_text_add(text,
                 "ASZ_INLINE asz_complex asz_callers_%s(asz_scalar re, asz_scalar im, const int64_t index,\n"
                 "    const int64_t batch, const asz_%s_args args) {{\n"
                 "#line 1 \"%s step\"\n%s\n\n#line 1 \"end of the %s step\"\n}\n",
                 end, end, end, lines, end);
    forget_macros(text, lines);
    /* A brace that was left open shows here, since functions do not nest. */
    asz_text_add(text, "return asz_make(re, im); }\nASZ_INLINE void asz_end_of_%s(void) {}\n", end);
}

/* What a step leaves unfinished is noticed only in the text that follows it. */
static void explain_end(const char *end, const asz_fft_step *step) {
    char place[32];
    (void)snprintf(place, sizeof place, ": end of the %s step, line ", end);
    const char *message = asz_error_message(), *found = strstr(message, place);
    if (step == NULL || found == NULL)
        return;
    const char *last = "";
    int last_number = 1, number = 1;
    for (const char *line = asz_text_skip_mark(step->text); *line != '\0'; number++) {
        line += strspn(line, " \t\r");
        if (*line != '\n' && *line != '\0')
            last = line, last_number = number;
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    asz_set_message(
        "%.*s: %s step, line %d: a \";\" is missing or brackets do not match, at the end of: %.*s",
        (int)(found - message), message, end, last_number, (int)strcspn(last, "\r\n"), last);
}

void asz_gpu_lines_explain(const asz_sweep *sweep) {
    explain_end("load", sweep->load);
    explain_end("store", sweep->store);
}

static asz_status write_preface(const asz_sweep *sweep, const char **written) {
    asz_text text;
    asz_text_open(&text);
    asz_text_add(&text, "#include \"fft/gpu/kernel/callers.h\"\n");
    write_callers_step(&text, "load", sweep->load);
    write_callers_step(&text, "store", sweep->store);
    return asz_text_close(&text, written);
}

static asz_status write_steps(const asz_sweep *sweep, const char **written) {
    asz_text text;
    asz_text_open(&text);
    asz_text_define(&text, "REAL_INPUT", sweep->sides == ASZ_REAL_TO_COMPLEX);
    asz_text_define(&text, "REAL_OUTPUT", sweep->sides == ASZ_COMPLEX_TO_REAL);
    asz_text_define(&text, "PACKED", is_packed(sweep));
    asz_text_define(&text, "CONJUGATES", sweep->transform.inverse != asz_gpu_lines_transform(sweep).inverse);
    asz_text_define(&text, "HAS_INPUT", sweep->from != ASZ_NO_ARRAY);
    asz_text_define(&text, "HAS_OUTPUT", sweep->to != ASZ_NO_ARRAY);
    asz_text_define(&text, "UNIT_INPUT_STRIDE", sweep->axis.from == 1);
    asz_text_define(&text, "UNIT_OUTPUT_STRIDE", sweep->axis.to == 1);
    asz_text_define(&text, "UNIT_LOAD_INDEX", sweep->axis.load_index == 1);
    asz_text_define(&text, "UNIT_STORE_INDEX", sweep->axis.store_index == 1);
    asz_text_define(&text, "SCALES", sweep->scale != 1);
    asz_text_define(&text, "LOOPS", sweep->loop_count);
    asz_text_add(&text, "#define LINE_NUMBER %s\n", sweep->lines <= INT32_MAX ? "uint32_t" : "uint64_t");
    asz_text_add(&text, "#include \"fft/gpu/kernel/line_steps.h\"");
    return asz_text_close(&text, written);
}

asz_status asz_gpu_lines_steps(const asz_sweep *sweep, asz_gpu_steps *steps) {
    *steps = (asz_gpu_steps){.traits = asz_gpu_lines_traits(sweep),
                             .from_caller = sweep->load != NULL || sweep->store != NULL};
    ASZ_TRY(write_preface(sweep, &steps->preface));
    return write_steps(sweep, &steps->text);
}

void asz_gpu_lines_steps_free(asz_gpu_steps *steps) {
    free((char *)steps->preface);
    free((char *)steps->text);
}
