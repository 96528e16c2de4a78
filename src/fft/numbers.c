#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/fft.h"

asz_status asz_check_fft_length(int64_t length, int64_t longest) {
    if (length < 1 || length > longest)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "an FFT length of %" PRId64 " is outside 1 to %" PRId64, length,
                        longest);
    return ASZ_OK;
}

asz_root asz_unit_root(int64_t k, int64_t n) {
    const int64_t eighths = 8 * (k % n);
    const int64_t quarter_turns = (eighths + n) / (2 * n);
    const double angle = M_PI_4 * ((double)(eighths - 2 * n * quarter_turns) / (double)n);
    const double cosine = cos(angle), sine = sin(angle);
    const asz_root turned[] = {{cosine, -sine}, {-sine, -cosine}, {-cosine, sine}, {sine, cosine}};
    return turned[quarter_turns % 4];
}

int64_t asz_largest_prime_factor(int64_t n) {
    while (n % 2 == 0 && n > 2)
        n /= 2;
    for (int64_t factor = 3; factor * factor <= n; factor += 2)
        while (n % factor == 0 && n > factor)
            n /= factor;
    return n;
}

int64_t asz_round_length(int64_t wanted) {
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15, 21, 25, 27};
    int64_t least = INT64_MAX;
    for (int i = 0; i < ASZ_COUNT_OF(odd_parts); i++) {
        int64_t length = INT64_C(4) * odd_parts[i];
        while (length < wanted)
            length = asz_size_mul(length, 2);
        least = asz_min(least, length);
    }
    return least;
}

static int64_t power_modulo(int64_t base, int64_t exponent, int64_t modulus) {
    int64_t result = 1;
    for (; exponent > 0; exponent /= 2, base = base * base % modulus)
        if (exponent % 2 == 1)
            result = result * base % modulus;
    return result;
}

static bool generates(int64_t candidate, int64_t prime) {
    for (int64_t rest = prime - 1; rest > 1;) {
        const int64_t factor = asz_largest_prime_factor(rest);
        if (power_modulo(candidate, (prime - 1) / factor, prime) == 1)
            return false;
        rest /= factor;
    }
    return true;
}

int64_t asz_primitive_root(int64_t prime) {
    int64_t candidate = 1;
    while (!generates(candidate, prime))
        candidate++;
    return candidate;
}
