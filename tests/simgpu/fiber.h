/* Switching stacks. swapcontext makes a system call each time, which is fifty times the cost of a barrier, so
 * x86-64 has a switch of its own. */
#ifndef ASZ_SIMGPU_FIBER_H
#define ASZ_SIMGPU_FIBER_H

#include <stddef.h>

#if defined(__x86_64__) && !defined(SIMGPU_PORTABLE_FIBERS)
typedef struct {
    void **stack_pointer;
} simgpu_fiber;
#else
#define SIMGPU_USES_UCONTEXT
#include <ucontext.h>
typedef ucontext_t simgpu_fiber;
#endif

/* `run` must never return. The stack's end is aligned to 16 bytes. */
void simgpu_fiber_start(simgpu_fiber *fiber, void *stack, size_t bytes, void (*run)(void));
__attribute__((visibility("hidden"))) void simgpu_fiber_switch(simgpu_fiber *from, simgpu_fiber *to);

#endif
