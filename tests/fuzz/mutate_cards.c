/* Random bytes seldom make a number, and a header that differs from the first is refused early. So some
 * mutations give one key an awkward value, in one header and in all that follow. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CARD_BYTES = 80, KEY_BYTES = 10, VALUE_BYTES = CARD_BYTES - KEY_BYTES };

size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t most_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t most_bytes, unsigned seed);

static void choose_value(unsigned *seed, char value[VALUE_BYTES + 1]) {
    const int kind = rand_r(seed) % 4, draw = rand_r(seed);
    if (kind < 2)
        (void)snprintf(value, VALUE_BYTES + 1, "%*d", VALUE_BYTES, draw % 35 - 2);
    else if (kind == 2)
        (void)snprintf(value, VALUE_BYTES + 1, "%*llu", VALUE_BYTES, (1ULL << draw % 64) + draw / 64 % 3 - 1);
    else
        (void)snprintf(value, VALUE_BYTES + 1, "%*de%+04d", VALUE_BYTES - 5, draw % 7 - 3,
                       draw / 7 % 640 - 325);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t most_bytes, unsigned seed) {
    const uint8_t *end = data + bytes;
    const size_t from = (size_t)rand_r(&seed) % (bytes + 1);
    uint8_t *sign = memmem(data + from, bytes - from, "= ", 2);
    if (rand_r(&seed) % 2 == 0 || sign == NULL || sign - data < KEY_BYTES - 2)
        return LLVMFuzzerMutate(data, bytes, most_bytes);
    uint8_t key[KEY_BYTES], *card = sign - (KEY_BYTES - 2);
    char value[VALUE_BYTES + 1];
    memcpy(key, card, KEY_BYTES);
    choose_value(&seed, value);
    while (card != NULL && end - card >= CARD_BYTES) {
        memcpy(card + KEY_BYTES, value, VALUE_BYTES);
        card = memmem(card + CARD_BYTES, (size_t)(end - card - CARD_BYTES), key, KEY_BYTES);
    }
    return bytes;
}
