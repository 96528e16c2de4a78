/* A module is a shared library with one kernel in it. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/sizes.h"
#include "image.h"
#include "simgpu.h"

enum { ARGS_ALIGNMENT = 64, PRETENDED_REGISTERS = 32 };

struct CUfunc_st {
    void (*entry)(int64_t first_block, const void *args, int64_t items);
    size_t args_bytes;
    int most_shared_bytes;
    int queued_launches;
    int device;
};

struct CUmod_st {
    struct CUmod_st *next;
    int file; /* stays open, since the loader knows the library by this number and sanitizers read it */
    void *library;
    simgpu_region *variable;
    struct CUfunc_st kernel;
};

typedef struct {
    simgpu_work work;
    asz_cu_function kernel;
    simgpu_grid grid;
} queued_launch;

static asz_cu_module modules;

asz_cu_result cuModuleLoadData(asz_cu_module *module, const void *image) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    const simgpu_image *head = image;
    if (head->magic != SIMGPU_MAGIC)
        return SIMGPU_INVALID_IMAGE;
    if (head->is_ptx ? head->architecture > simgpu_architecture()
                     : head->architecture != simgpu_architecture())
        return SIMGPU_NO_BINARY_FOR_GPU;
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    if (file < 0 || write(file, head + 1, head->library_bytes) != (ssize_t)head->library_bytes)
        simgpu_die("cannot hold a kernel in a memory file");
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        simgpu_die("%s", dlerror());
    *module = simgpu_new(sizeof **module);
    **module = (struct CUmod_st){.next = modules, .file = file, .library = library};
    modules = *module;
    return 0;
}

static void unload(asz_cu_module module) {
    if (module->kernel.queued_launches > 0)
        simgpu_die("a kernel was unloaded while a launch of it was queued");
    if (module->variable != NULL)
        simgpu_remove_region(module->variable);
    dlclose(module->library);
    close(module->file);
    asz_cu_module *link = &modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    free(module);
}

asz_cu_result cuModuleUnload(asz_cu_module module) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    unload(module);
    return 0;
}

int simgpu_drop_modules(void) {
    int count = 0;
    for (; modules != NULL; count++)
        unload(modules);
    return count;
}

asz_cu_result cuModuleGetFunction(asz_cu_function *function, asz_cu_module module, const char *name) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    const size_t *args_bytes = dlsym(module->library, "simgpu_args_bytes");
    if (dlsym(module->library, name) == NULL || args_bytes == NULL)
        return SIMGPU_NOT_FOUND;
    module->kernel = (struct CUfunc_st){.entry = dlsym(module->library, "simgpu_entry"),
                                        .args_bytes = *args_bytes,
                                        .device = simgpu_current_device(),
                                        .most_shared_bytes = ASZ_CU_PLAIN_SHARED_BYTES};
    *function = &module->kernel;
    return 0;
}

asz_cu_result cuModuleGetGlobal_v2(asz_cu_address *address, size_t *bytes, asz_cu_module module,
                                   const char *name) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    void *variable = dlsym(module->library, name);
    Dl_info unused;
    const ElfW(Sym) *symbol = NULL;
    if (variable == NULL || dladdr1(variable, &unused, (void **)&symbol, RTLD_DL_SYMENT) == 0 ||
        symbol == NULL)
        return SIMGPU_NOT_FOUND;
    if (module->variable != NULL)
        simgpu_die("only one variable in a module is simulated");
    module->variable =
        simgpu_add_region(SIMGPU_VARIABLE, (simgpu_fenced){.data = variable, .bytes = symbol->st_size});
    *address = (uintptr_t)variable;
    *bytes = symbol->st_size;
    return 0;
}

asz_cu_result cuFuncGetAttribute(int *value, unsigned attribute, asz_cu_function function) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    (void)function;
    *value = attribute == ASZ_CU_FUNC_ATTRIBUTE_NUM_REGS ? PRETENDED_REGISTERS : 0;
    return 0;
}

asz_cu_result cuFuncSetAttribute(asz_cu_function function, unsigned attribute, int value) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    if (attribute == ASZ_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return value >= -1 && value <= 100 ? 0 : SIMGPU_INVALID_VALUE;
    if (attribute != ASZ_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        value > simgpu_attribute(ASZ_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN))
        return SIMGPU_INVALID_VALUE;
    function->most_shared_bytes = value;
    return 0;
}

asz_cu_result cuFuncGetParamInfo(asz_cu_function function, size_t index, size_t *offset, size_t *bytes) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    *offset = index * sizeof(int64_t);
    *bytes = index == 0 ? sizeof(int64_t) : function->args_bytes;
    return index <= 1 ? 0 : SIMGPU_INVALID_VALUE;
}

static void run_launch(simgpu_work *work) {
    simgpu_run_grid(&((queued_launch *)work)->grid);
}

static void retire_launch(simgpu_work *work) {
    const queued_launch *launch = (queued_launch *)work;
    launch->kernel->queued_launches--;
    free(launch->grid.args);
}

static bool is_within(unsigned count, unsigned attribute) {
    return count >= 1 && count <= (unsigned)simgpu_attribute(attribute);
}

asz_cu_result cuLaunchKernel(asz_cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                             asz_cu_stream stream, void **parameters, void **extra) {
    SIMGPU_CALL(SIMGPU_LAUNCHING);
    const asz_cu_result fault = simgpu_take_launch_fault();
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || extra != NULL)
        simgpu_die("only one-dimensional launches are simulated");
    if (function->device != simgpu_current_device())
        return SIMGPU_INVALID_HANDLE;
    if (!is_within(grid_x, ASZ_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) ||
        !is_within(block_x, ASZ_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK) ||
        shared_bytes > (unsigned)function->most_shared_bytes)
        return SIMGPU_INVALID_VALUE;
    queued_launch *launch = simgpu_new(sizeof *launch);
    *launch = (queued_launch){
        .work = {.run = run_launch, .retire = retire_launch, .fault = fault},
        .kernel = function,
        .grid = {.entry = function->entry,
                 .first_block = *(const int64_t *)parameters[0],
                 .items = *(const int64_t *)parameters[2],
                 .blocks = grid_x,
                 .threads = block_x,
                 .shared_bytes = shared_bytes,
                 .blocks_to_run = (unsigned)asz_clamp(simgpu_knob("SIMGPU_LAST_BLOCKS", grid_x), 1, grid_x),
                 .backwards = simgpu_knob("SIMGPU_BACKWARDS", 0) != 0}};
    if (posix_memalign(&launch->grid.args, ARGS_ALIGNMENT, function->args_bytes) != 0)
        simgpu_die("out of host memory");
    memcpy(launch->grid.args, parameters[1], function->args_bytes);
    function->queued_launches++;
    simgpu_queue(stream, &launch->work);
    return 0;
}
