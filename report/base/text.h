/* Text made fit to show. */
#ifndef REPORT_BASE_TEXT_H
#define REPORT_BASE_TEXT_H

#include "report/base/memory.h"

#include <stdarg.h>

/* A copy that is valid UTF-8 with no control character: such bytes become \xNN. Keeps NULL. */
const char *printable_text(struct pool *pool, const char *raw);

/* The same, of a message that quotes a file. It is cut short at 511 bytes. */
__attribute__((format(printf, 2, 0))) const char *
printable_message(struct pool *pool, const char *format, va_list values);

/* The length of the byte order mark that an editor may have put first. */
size_t byte_order_mark_length(const char *text);

/* Either may be NULL. */
const char *join_sentences(struct pool *pool, const char *first, const char *second);

/* "a, b and c"; NULL if there are none. */
const char *join_list(struct pool *pool, const char *const *texts, size_t count);

static inline const char *text_or(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

#endif
