/* For words and numbers in files, which mean the same whatever locale the calling program has set. */
#ifndef ASZ_BASE_C_LOCALE_H
#define ASZ_BASE_C_LOCALE_H

#include <locale.h>

/* It is built into the C library, so this allocates nothing and cannot fail. */
locale_t asz_c_locale(void);

#endif
