#include "base/paths.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/list.h"

__attribute__((format(printf, 2, 0))) static asz_status format_path(char **path, const char *format,
                                                                    va_list arguments) {
    if (vasprintf(path, format, arguments) >= 0)
        return ASZ_OK;
    *path = NULL;
    return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a file's name");
}

asz_status asz_path_format(char **path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const asz_status status = format_path(path, format, arguments);
    va_end(arguments);
    return status;
}

const char *asz_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

asz_status asz_path_folder(const char *path, char folder[PATH_MAX]) {
    const ptrdiff_t length = asz_path_name(path) - path;
    if (length >= PATH_MAX)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%.80s...: the path is longer than %d bytes", path, PATH_MAX);
    (void)snprintf(folder, PATH_MAX, "%.*s", length > 0 ? (int)length : 2, length > 0 ? path : "./");
    return ASZ_OK;
}

asz_status asz_paths_add(asz_paths *list, const char *format, ...) {
    ASZ_TRY(ASZ_RESERVE_ARRAY(list->paths, list->capacity, list->count + 1));
    va_list arguments;
    va_start(arguments, format);
    const asz_status status = format_path(&list->paths[list->count], format, arguments);
    va_end(arguments);
    list->count += status == ASZ_OK;
    return status;
}

void asz_paths_free(asz_paths *list) {
    for (int64_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free((void *)list->paths);
    *list = (asz_paths){0};
}

void asz_path_make_private_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}
