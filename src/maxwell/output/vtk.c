/* The whole grid as VTK's legacy structured points. */
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "maxwell/output/dump.h"
#include "maxwell/output/numbers.h"
#include "maxwell/output/pieces.h"

/* Octopus writes a vector as scalars of three components, and postopus expects that. */
static asz_status add_header(const asz_mx_source *source, asz_mx_files *files) {
    const asz_mx_scene *scene = source->solver->scene;
    const asz_mx_axis *axes = scene->axes;
    asz_text text;
    asz_text_open(&text);
    asz_text_add(&text, "# vtk DataFile Version 2.0\n%s in atomic units, by anysize\n", source->name);
    asz_text_add(&text, "BINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS %d %d %d\nORIGIN", axes[0].points,
                 axes[1].points, axes[2].points);
    for (int axis = 0; axis < 3; axis++)
        asz_text_add(&text, " %s", asz_mx_numeral_of(asz_mx_position(&axes[axis], 0)).text);
    asz_text_add(&text, "\nSPACING");
    for (int axis = 0; axis < 3; axis++)
        asz_text_add(&text, " %s", asz_mx_numeral_of(axes[axis].spacing).text);
    asz_text_add(&text, "\nPOINT_DATA %" PRId64 "\nSCALARS %s double %d\nLOOKUP_TABLE default\n",
                 asz_mx_volume(scene->whole), source->name, source->components);
    return asz_mx_files_add_text(files, 0, &text);
}

static void interleave(const double *values, int64_t count, int components, uint64_t *words) {
    for (int64_t i = 0; i < count; i++)
        for (int c = 0; c < components; c++) {
            uint64_t bits;
            memcpy(&bits, &values[c * count + i], sizeof bits);
            *words++ = htobe64(bits);
        }
}

static asz_status add_values(const asz_mx_source *source, asz_memory *values, asz_memory *words,
                             asz_mx_files *files) {
    const asz_mx_solver *solver = source->solver;
    for (asz_mx_box piece = {0}; asz_mx_next_piece(solver->scene->whole, &piece);) {
        ASZ_TRY(asz_mx_make_room(solver, piece, source->components, values));
        ASZ_TRY(asz_mx_make_room(solver, piece, source->components, words));
        ASZ_TRY(source->read(source->user, piece, values->data));
        if (files->absent)
            continue;
        interleave(values->data, asz_mx_volume(piece), source->components, words->data);
        ASZ_TRY(asz_mx_files_add(files, 0, words->data,
                                 asz_mx_volume(piece) * source->components * (int64_t)sizeof(double)));
    }
    return asz_mx_files_add(files, 0, "\n", 1);
}

asz_status asz_mx_add_vtk(const asz_mx_source *source, asz_mx_files *files) {
    ASZ_TRY(add_header(source, files));
    asz_memory values = {0}, words = {0};
    const asz_status status = add_values(source, &values, &words, files);
    asz_host_free(&values);
    asz_host_free(&words);
    return status;
}
