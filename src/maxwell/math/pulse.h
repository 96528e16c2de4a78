/* The envelopes of waves and of functions of time. */
#ifndef ASZ_MAXWELL_MATH_PULSE_H
#define ASZ_MAXWELL_MATH_PULSE_H

#include "dialect/basics.h"

/* Restart files digest these numbers. */
typedef enum {
    ASZ_MX_STEADY = 0,
    ASZ_MX_GAUSSIAN = 1,
    ASZ_MX_COSINOIDAL = 2,
    ASZ_MX_TRAPEZOIDAL = 3,
    ASZ_MX_LOGISTIC = 4, /* only a wave's */
    ASZ_MX_FORMULA = 5,
    ASZ_MX_TABLE = 6, /* only a time function's */
} asz_mx_envelope;

typedef struct {
    asz_mx_envelope envelope;
    double width, steepness;
    double reach; /* it is zero where |u| is more */
} asz_mx_pulse;

/* Of any kind but a formula or a table. */
ASZ_INLINE double asz_mx_pulse_at(const asz_mx_pulse *pulse, double u) {
    const double distance = fabs(u), width = pulse->width;
    if (distance > pulse->reach)
        return 0;
    if (pulse->envelope == ASZ_MX_GAUSSIAN)
        return exp(-(u / width) * (u / width) / 2);
    if (pulse->envelope == ASZ_MX_COSINOIDAL)
        return cos(1.57079632679489661923 * u / width);
    if (pulse->envelope == ASZ_MX_TRAPEZOIDAL)
        return distance <= width / 2 ? 1 : 1 - (distance - width / 2) * pulse->steepness;
    if (pulse->envelope == ASZ_MX_LOGISTIC)
        return 1 / (1 + exp(pulse->steepness * (distance - width / 2))) -
               1 / (1 + exp(pulse->steepness * (distance + width / 2)));
    return 1;
}

#endif
