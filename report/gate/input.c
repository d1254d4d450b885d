#include "report/gate/input.h"

#include "report/base/errors.h"
#include "report/base/numbers.h"
#include "report/trace/files.h"

#include <ctype.h>
#include <string.h>

enum { MAX_COMPARED = 128 };

char *read_input(struct pool *pool, const char *what, const char *path, size_t limit)
{
    static const char byte_order_mark[] = "\ufeff";
    const char *problem = "it is UTF-16 text; save it as UTF-8";
    char *text = read_text_file(pool, path, limit, &problem);
    if (!text || (unsigned char)*text >= 0xfe) {
        complain("cannot read the %s %s: %s", what, path, problem);
        return NULL;
    }
    size_t length = strlen(byte_order_mark);
    return strncmp(text, byte_order_mark, length) == 0 ? text + length : text;
}

/* Leaving letters out is cheap, so that "blocking" is nearest to "blocking_calls". */
static size_t edit_distance(const char *typed, const char *name)
{
    enum { OMITTED = 2, WRONG = 4 };
    size_t row[MAX_COMPARED + 1], length = strnlen(name, MAX_COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j * OMITTED;
    for (size_t i = 0; typed[i] && i < MAX_COMPARED; i++) {
        size_t diagonal = row[0];
        row[0] += WRONG;
        for (size_t j = 0; j < length; j++) {
            bool same = tolower((unsigned char)typed[i]) == tolower((unsigned char)name[j]);
            size_t replaced = diagonal + (same ? 0 : WRONG);
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(diagonal + WRONG, row[j] + OMITTED));
        }
    }
    return row[length];
}

void offer_name(struct name_search *search, const char *name, size_t number)
{
    size_t distance = strcmp(search->wanted, name) == 0 ? 0
                      : strcasecmp(search->wanted, name) == 0
                          ? 1
                          : 2 + edit_distance(search->wanted, name);
    if (!search->nearest || distance < search->distance)
        *search = (struct name_search){search->wanted, name, number, distance};
}

bool found_name(const struct name_search *search)
{
    return search->nearest && search->distance <= 1;
}

struct name_search search_functions(const char *wanted)
{
    struct name_search search = {.wanted = wanted};
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        if (strcasecmp(wanted, function_name(function)) == 0)
            return (struct name_search){wanted, function_name(function), function, 0};
    for (enum cltap_function function = 1; function < CLTAP_FUNCTION_COUNT; function++)
        offer_name(&search, function_name(function), function);
    return search;
}
