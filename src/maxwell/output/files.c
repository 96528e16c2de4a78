#include "maxwell/output/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"

asz_status asz_mx_path(char path[PATH_MAX], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX)
        return ASZ_FAIL(ASZ_IO_ERROR, "%.200s...: the path is too long", path);
    return ASZ_OK;
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

asz_status asz_mx_make_folders_for(const char *path) {
    char folder[PATH_MAX];
    ASZ_TRY(asz_path_folder(path, folder));
    if (is_folder(folder))
        return ASZ_OK;
    for (char *slash = strchr(folder + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!is_folder(folder) && mkdir(folder, 0777) != 0 && !(errno == EEXIST && is_folder(folder)))
            return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot make this folder: %m", folder);
        *slash = '/';
    }
    return ASZ_OK;
}

asz_status asz_mx_files_open(asz_mx_files *files) {
    if (files->absent)
        return ASZ_OK;
    ASZ_TRY(asz_mx_make_folders_for(files->paths.paths[0]));
    return asz_outputs_open(files->paths.paths, files->paths.count, false, NULL, &files->outputs);
}

asz_status asz_mx_files_add(asz_mx_files *files, int file, const void *data, int64_t bytes) {
    files->sizes[file] += bytes;
    return files->absent ? ASZ_OK
                         : asz_outputs_write(files->outputs, file, files->sizes[file] - bytes, data, bytes);
}

asz_status asz_mx_files_add_text(asz_mx_files *files, int file, asz_text *text) {
    const char *written = NULL;
    if (asz_text_close(text, &written) != ASZ_OK)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory for its text", files->paths.paths[file]);
    const asz_status status = asz_mx_files_add(files, file, written, (int64_t)text->size);
    free(text->written);
    return status;
}

asz_status asz_mx_files_close(asz_mx_files *files, asz_status status) {
    if (status == ASZ_OK && !files->absent)
        status = asz_outputs_commit(files->outputs);
    asz_outputs_close(files->outputs);
    asz_paths_free(&files->paths);
    return status;
}

asz_status asz_mx_write_text(const char *folder, const char *name, asz_text *text) {
    asz_mx_files files = {0};
    asz_status status = asz_paths_add(&files.paths, "%s/%s", folder, name);
    if (status == ASZ_OK)
        status = asz_mx_files_open(&files);
    if (status == ASZ_OK)
        return asz_mx_files_close(&files, asz_mx_files_add_text(&files, 0, text));
    free(text->written);
    return asz_mx_files_close(&files, status);
}
