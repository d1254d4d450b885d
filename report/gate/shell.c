#include "report/gate/shell.h"

#include "report/base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_WORD = 500 };

const char *shell_word(struct pool *pool, const char *text, const char *placeholder)
{
    if (strlen(text) > LONGEST_WORD || strpbrk(printable_text(pool, text), "'\\"))
        return placeholder;
    bool is_plain = *text;
    for (const char *at = text; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("./_-+:,", *at);
    return pool_printf(pool, is_plain ? "%s" : "'%s'", text);
}

const char *shell_path(struct pool *pool, const char *path, const char *placeholder)
{
    return shell_word(pool, *path == '-' ? pool_printf(pool, "./%s", path) : path, placeholder);
}
