/* Writes many short texts and numbers. An export has billions, and stdio's cost for each call would
 * be most of its time. Errors stay on the stream, for whoever closes it.
 */
#ifndef REPORT_EXPORT_BUFFERED_H
#define REPORT_EXPORT_BUFFERED_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BUFFERED_BYTES = 1 << 16 };

/* Set `stream`, and zero the rest. */
struct buffered {
    FILE *stream;
    size_t used;
    char bytes[BUFFERED_BYTES];
};

void buffered_flush(struct buffered *out);
void put_long_number(struct buffered *out, int64_t number);

/* 1500 as 1.500. */
void put_thousandths(struct buffered *out, int64_t thousandths);

static inline void put_bytes(struct buffered *out, const char *bytes, size_t size)
{
    if (size > BUFFERED_BYTES - out->used) {
        buffered_flush(out);
        fwrite(bytes, 1, size, out->stream);
        return;
    }
    memcpy(out->bytes + out->used, bytes, size);
    out->used += size;
}

static inline void put_text(struct buffered *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

static inline void put_char(struct buffered *out, char character)
{
    if (out->used == BUFFERED_BYTES)
        buffered_flush(out);
    out->bytes[out->used++] = character;
}

/* Half of the numbers in an export are flags and small ids. */
static inline void put_number(struct buffered *out, int64_t number)
{
    if (number >= 0 && number <= 9)
        put_char(out, (char)('0' + number));
    else
        put_long_number(out, number);
}

#endif
