#include "report/base/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static bool reorders_text(wchar_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Decodes by LC_CTYPE, which main sets to UTF-8. */
const char *printable_text(struct pool *pool, const char *raw)
{
    if (!raw)
        return NULL;
    for (size_t left = strlen(raw), length; left; raw += length, left -= length) {
        wchar_t character;
        length = mbrtowc(&character, raw, left, &(mbstate_t){0});
        if (length <= left && iswprint(character) && !reorders_text(character)) {
            obstack_grow(&pool->stack, raw, length);
        } else {
            obstack_printf(&pool->stack, "\\x%02x", (unsigned char)*raw);
            length = 1;
        }
    }
    obstack_1grow(&pool->stack, '\0');
    return obstack_finish(&pool->stack);
}

const char *printable_message(struct pool *pool, const char *format, va_list values)
{
    char message[512];
    vsnprintf(message, sizeof message, format, values);
    return printable_text(pool, message);
}

size_t byte_order_mark_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

const char *join_sentences(struct pool *pool, const char *first, const char *second)
{
    return first && second ? pool_printf(pool, "%s %s", first, second) : text_or(first, second);
}

const char *join_list(struct pool *pool, const char *const *texts, size_t count)
{
    const char *list = count ? texts[0] : NULL;
    for (size_t i = 1; i < count; i++)
        list = pool_printf(pool, "%s%s%s", list, i + 1 == count ? " and " : ", ", texts[i]);
    return list;
}
