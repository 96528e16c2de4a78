/* One component of a field on the whole grid, from a legacy VTK file or from comma-separated values. */
#ifndef ASZ_MAXWELL_SOURCES_FIELD_FILE_H
#define ASZ_MAXWELL_SOURCES_FIELD_FILE_H

#include "maxwell/scene/scene.h"

/* Into a dense array [z][y][x] over the box. Of a file of vectors it takes the component along `axis`. */
asz_status asz_mx_field_file_read(const char *path, const asz_mx_scene *scene, int axis, asz_mx_box box,
                                  double *values);

#endif
