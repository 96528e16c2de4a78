/* Writing what will not be read again before the cache has turned over. */
#ifndef ASZ_DIALECT_STREAMING_H
#define ASZ_DIALECT_STREAMING_H

#include "dialect/real.h"

/* `to` is in device memory. Such lines leave the cache first, and spare those that are still being read. */
ASZ_INLINE void asz_stream_out(asz_complex *to, asz_complex value) {
#if !defined(__CUDACC_RTC__) || ASZ_CHECK
    *to = value;
#elif defined(ASZ_DOUBLE)
    __stcs((double2 *)to, make_double2(value.re, value.im));
#else
    __stcs((float2 *)to, make_float2(value.re, value.im));
#endif
}

#endif
