/* The library's safe way of writing a file, for its callers. */
#include "base/error.h"
#include "base/output.h"
#include "gpu/context.h"

asz_status asz_file_check_writable(const char *path) {
    return asz_output_check(path);
}

asz_status asz_file_save(asz_context *context, const char *path, const void *data, int64_t bytes) {
    char *const paths[] = {(char *)path};
    asz_outputs *outputs = NULL;
    ASZ_TRY(asz_outputs_open(paths, 1, true, asz_context_pool(context), &outputs));
    asz_status status = asz_outputs_write(outputs, 0, 0, data, bytes);
    if (status == ASZ_OK)
        status = asz_outputs_commit(outputs);
    asz_outputs_close(outputs);
    return status;
}
