#include "fiber.h"

#ifdef SIMGPU_USES_UCONTEXT

void simgpu_fiber_start(simgpu_fiber *fiber, void *stack, size_t bytes, void (*run)(void)) {
    getcontext(fiber);
    fiber->uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    makecontext(fiber, run, 0);
}

void simgpu_fiber_switch(simgpu_fiber *from, simgpu_fiber *to) {
    swapcontext(from, to);
}

#else

enum { SAVED_REGISTERS = 6 };

/* The first switch pops the registers and returns into `run`, whose own return address is null. */
void simgpu_fiber_start(simgpu_fiber *fiber, void *stack, size_t bytes, void (*run)(void)) {
    void **end = (void **)((char *)stack + bytes);
    end[-1] = NULL;
    end[-2] = (void *)run;
    fiber->stack_pointer = end - 2 - SAVED_REGISTERS;
}

__asm__(".pushsection .text\n"
        ".globl simgpu_fiber_switch\n"
        ".hidden simgpu_fiber_switch\n"
        ".type simgpu_fiber_switch, @function\n"
        "simgpu_fiber_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size simgpu_fiber_switch, . - simgpu_fiber_switch\n"
        ".popsection\n");

#endif
