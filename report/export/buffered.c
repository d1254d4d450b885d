#include "report/export/buffered.h"

enum { MAX_DIGITS = 20 };

void buffered_flush(struct buffered *out)
{
    fwrite(out->bytes, 1, out->used, out->stream);
    out->used = 0;
}

static size_t count_digits(uint64_t number)
{
    size_t count = 1;
    for (uint64_t power = 10; count < MAX_DIGITS && number >= power; power *= 10)
        count++;
    return count;
}

/* From the last digit back, two at a time: each division must wait for the one before it. */
static inline void put_digits(struct buffered *out, uint64_t number, size_t count)
{
    if (BUFFERED_BYTES - out->used < MAX_DIGITS)
        buffered_flush(out);
    char *digits = out->bytes + out->used;
    out->used += count;
    for (; count >= 2; count -= 2, number /= 100) {
        unsigned pair = number % 100;
        digits[count - 1] = (char)('0' + pair % 10);
        digits[count - 2] = (char)('0' + pair / 10);
    }
    if (count)
        digits[0] = (char)('0' + number);
}

/* Returns the number without its sign. */
static uint64_t put_sign(struct buffered *out, int64_t number)
{
    if (number < 0)
        put_char(out, '-');
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

void put_long_number(struct buffered *out, int64_t number)
{
    uint64_t size = put_sign(out, number);
    put_digits(out, size, count_digits(size));
}

void put_thousandths(struct buffered *out, int64_t thousandths)
{
    uint64_t size = put_sign(out, thousandths);
    put_digits(out, size / 1000, count_digits(size / 1000));
    put_char(out, '.');
    put_digits(out, size % 1000, 3);
}
