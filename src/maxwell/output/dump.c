#include "maxwell/output/dump.h"

#include "base/error.h"
#include "maxwell/output/names.h"

/* Through the origin. `axis` is a line's direction, or a plane's normal. */
static asz_mx_box cut_of(const asz_mx_scene *scene, bool is_plane, int axis) {
    asz_mx_box box = scene->whole;
    for (int other = 0; other < 3; other++)
        if ((other == axis) == is_plane) {
            box.first[other] = -scene->axes[other].first;
            box.end[other] = box.first[other] + 1;
        }
    return box;
}

static asz_status fill(const asz_mx_source *source, unsigned format, const char *folder,
                       asz_mx_files *files) {
    const int count = format == ASZ_MX_VTK ? 1 : source->components;
    for (int c = 0; c < count; c++)
        ASZ_TRY(asz_paths_add(&files->paths, "%s/%s%s%s", folder, source->name,
                              asz_mx_component_suffix(count, c), asz_mx_format_suffix(format)));
    ASZ_TRY(asz_mx_files_open(files));
    if (format == ASZ_MX_VTK)
        return asz_mx_add_vtk(source, files);
    const bool is_plane = format >= ASZ_MX_PLANE_X;
    const int axis = __builtin_ctz(format) % 3;
    return asz_mx_add_text(source, cut_of(source->solver->scene, is_plane, axis), is_plane, axis, files);
}

asz_status asz_mx_dump_write(const asz_mx_source *source, unsigned formats, const char *folder) {
    const unsigned known = 7 * ASZ_MX_AXIS_X | 7 * ASZ_MX_PLANE_X | ASZ_MX_VTK;
    for (unsigned format = 1; format <= ASZ_MX_VTK; format <<= 1) {
        asz_mx_files files = {!asz_mx_solver_leads(source->solver)};
        if (formats & known & format)
            ASZ_TRY(asz_mx_files_close(&files, fill(source, format, folder, &files)));
    }
    return ASZ_OK;
}
