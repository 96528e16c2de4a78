/* The cores of ranks that wait while their leader cleans, restores and writes. */
#ifndef ASZ_SYNTHESIS_JOB_LOAN_H
#define ASZ_SYNTHESIS_JOB_LOAN_H

#include "synthesis/setting.h"

/* All of `ranks` call it. Their first gets as many threads for whole images as those on its host have
 * together, as far as it may use their cores. It replaces an earlier loan. */
asz_status asz_loan_take(asz_setting *setting, asz_ranks *ranks);
void asz_loan_end(asz_setting *setting);

#endif
