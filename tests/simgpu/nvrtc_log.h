/* Rewriting the host compiler's first error as NVRTC would give it. */
#ifndef ASZ_SIMGPU_NVRTC_LOG_H
#define ASZ_SIMGPU_NVRTC_LOG_H

/* `folder` holds kernel.c, which NVRTC knows as `name`, and the file log, which is replaced. */
void simgpu_rewrite_log(const char *folder, const char *name);

#endif
