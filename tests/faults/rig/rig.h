/* The rig is the command's own code, linked so that its calls of the C library pass through wrappers.
 * These variables arrange a fault:
 *
 *   RIG_ALLOCATION=N   refuses the N-th allocation, mapping or thread; with N+, every later one too; with -1,
 *                      none, but the report lists the address of each one's caller
 *   RIG_MOMENT=N       raises the signal numbered RIG_SIGNAL before the N-th call that may change a folder
 *   RIG_SETLOCALE=1    takes the environment's locale, as a program that calls the library may
 *   RIG_REPORT=PATH    gets the counts and the leaks, as JSON
 */
#ifndef ASZ_TESTS_RIG_H
#define ASZ_TESTS_RIG_H

#include <stdbool.h>
#include <stdint.h>

/* heap.c */

/* While this is set, the thread allocates for our code. Other libraries' allocations are left alone. */
extern _Thread_local const void *rig_caller;

void rig_refuse_allocation(int64_t number, bool and_later);

/* Counts an allocation, and sets errno if it is to fail. */
bool rig_refuses(const void *caller);

void *rig_hold(void *block);
void rig_report_heap(int report);

/* wrappers.c */

void rig_signal_at_moment(int64_t number, int signal);
void rig_report_calls(int report);

#endif
