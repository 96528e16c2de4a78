/* What every part of anysize shares: statuses, and the context that owns threads, a device and caches. */
#ifndef ANYSIZE_ANYSIZE_H
#define ANYSIZE_ANYSIZE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library never prints, exits or aborts. A call that fails returns one of these and leaves a message. */
typedef enum {
    ASZ_OK = 0,
    ASZ_BAD_ARGUMENT, /* the request is impossible, or past a stated limit */
    ASZ_BAD_INPUT,    /* a file's content is damaged, contradictory or of a layout that is not read */
    ASZ_IO_ERROR,
    ASZ_NO_MEMORY,    /* the budget, the host or the device has too little */
    ASZ_NO_DEVICE,    /* no usable GPU, driver or NVRTC; also any GPU call in a forked child */
    ASZ_DEVICE_ERROR, /* a kernel did not compile, a driver call failed, or the device faulted */
    ASZ_INTERRUPTED,
} asz_status;

/* One line that names the cause of the calling thread's latest failure. Valid until its next failure. */
const char *asz_error_message(void);

/* The headers' version. docs/install.md says what each kind of release may change. */
#define ASZ_VERSION_MAJOR 1
#define ASZ_VERSION_MINOR 0
#define ASZ_VERSION_PATCH 0

/* The library's, such as "1.0.0". */
const char *asz_version(void);

typedef enum { ASZ_DEVICE_AUTO = 0, ASZ_DEVICE_CPU, ASZ_DEVICE_GPU } asz_device_kind;

typedef struct asz_ranks asz_ranks;

/* Zero in any field gives its default. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): new fields go last */
typedef struct {
    asz_device_kind device; /* AUTO takes a usable GPU for jobs that it speeds up; GPU never falls back */
    int gpu_index;
    int threads;    /* by default, one for each core that the process may use */
    int64_t memory; /* bytes that a job may use on the host, and as many on the device; by default most of
                       what is free */
    bool check;     /* every access of its kernels, as ANYSIZE_CHECK=1 does; see kernel.h */
    /* The GPU is started by the first call that asks for it or about it, and asz_synthesise reads its files
     * meanwhile. If ASZ_DEVICE_GPU then finds none, that job and all later ones fail. AUTO defers unasked. */
    bool defer_gpu;
    /* See ranks.h. They all open a context at once, and no GPU is deferred. By default those on one host
     * share its cores and memory, and take its GPUs in turn. */
    asz_ranks *ranks;
    bool keeps_gpu_index; /* even if it is 0, whatever the rank */
} asz_context_options;

typedef struct asz_context asz_context;

/* `options` may be null. Several threads may run jobs on one context at once. */
asz_status asz_context_open(const asz_context_options *options, asz_context **context);

/* Close the context's jobs first. Null is allowed, and so is exiting without this call. */
void asz_context_close(asz_context *context);

/* ASZ_DEVICE_CPU or ASZ_DEVICE_GPU: that of a tool's latest job, or else the context's own. */
asz_device_kind asz_context_device(const asz_context *context);

/* One line that says which device was taken and why, for a tool's latest job if there was one. It lives as
 * long as the context. */
const char *asz_context_describe(const asz_context *context);

/* Makes the context's running and later jobs end promptly with ASZ_INTERRUPTED. Safe in a signal handler. */
void asz_context_interrupt(asz_context *context);

typedef struct {
    bool (*wants_stop)(void *user);
    void *user;
} asz_stopper;

/* Ends one thread's calls and spares the rest of the context. Until the thread sets another stopper, or null,
 * its long calls ask this one about 20 times a second, and after a yes they end with ASZ_INTERRUPTED. Returns
 * the one that it replaces. */
const asz_stopper *asz_thread_set_stopper(const asz_stopper *stopper);

/* Device memory from a pool of the caller's. The memory is first used, and was last used, by work on
 * `stream`. `allocate` gives memory aligned to 256 bytes, or null if it has none. Both must work, from any
 * thread, until the plans that use them have left the cache. */
typedef struct {
    void *(*allocate)(void *user, int64_t bytes, void *stream);
    void (*release)(void *user, void *data, int64_t bytes, void *stream);
    void *user;
} asz_allocator;

enum { ASZ_DEVICE_NAME_BYTES = 256, ASZ_PATH_BYTES = 4096 };

typedef struct {
    int threads;                       /* that a context takes by default */
    int64_t free_memory;               /* on the host, within any limit on the process's control group */
    int driver_version;                /* 12040 for a driver of CUDA 12.4; 0 without one */
    int gpus;                          /* that the driver sees */
    char kernel_cache[ASZ_PATH_BYTES]; /* the folder for compiled kernels; empty if there is none */
} asz_machine_survey;

typedef struct {
    char name[ASZ_DEVICE_NAME_BYTES];
    int architecture; /* 90 for sm_90 */
    int multiprocessors;
    int64_t memory;
    int compiler_version; /* of the NVRTC that suits it, written like driver_version; 0 without one */
    char compiler_path[ASZ_PATH_BYTES];
} asz_gpu_survey;

/* Both fill in whatever they find, and take no device memory. If no GPU, or not this one, can be used, they
 * return ASZ_NO_DEVICE, and the message says what is missing and how to get it. */
asz_status asz_survey_machine(asz_machine_survey *survey);
asz_status asz_survey_gpu(int index, asz_gpu_survey *survey);

/* How a job reports to its caller, on the caller's thread. Either function may be null. `bytes_total`
 * is 0 if it is not known, as for a pipe. */
typedef struct {
    void (*progress)(void *user, int64_t bytes_done, int64_t bytes_total);
    void (*warning)(void *user, const char *message);
    void *user;
} asz_observer;

typedef enum {
    ASZ_FORMAT_UNKNOWN = 0,
    ASZ_FORMAT_TEXT,
    ASZ_FORMAT_GUPPI_RAW,
    ASZ_FORMAT_SIGPROC,
    ASZ_FORMAT_HDF5,
    ASZ_FORMAT_FITS,
    ASZ_FORMAT_PNG,
    ASZ_FORMAT_GZIP,
    ASZ_FORMAT_ARCHIVE,
    ASZ_FORMAT_UVFITS,
    ASZ_FORMAT_FITS_IMAGE, /* in the primary unit; with one in an extension, a file is ASZ_FORMAT_FITS */
    ASZ_FORMAT_UVH5,
    ASZ_FORMAT_MEASUREMENT_SET,
    ASZ_FORMAT_VTK,
    ASZ_FORMAT_HAUL,
} asz_file_format;

/* Goes by the content, not the name. The stem of a recording counts as GUPPI RAW. An empty file, a pipe,
 * NAME.partial and any folder but a Measurement Set are failures. */
asz_status asz_file_identify(const char *path, asz_file_format *format);

/* Words that can follow "the file is", such as "a FITS file". */
const char *asz_file_format_name(asz_file_format format);

/* Writes NAME.partial, which replaces any earlier NAME only once it is whole and on the disk. */
asz_status asz_file_save(asz_context *context, const char *path, const void *data, int64_t bytes);

/* Tells beforehand, without making anything, whether the folder and the name allow that. */
asz_status asz_file_check_writable(const char *path);

#ifdef __cplusplus
}
#endif

#endif
