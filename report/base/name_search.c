#include "report/base/name_search.h"

#include "report/base/numbers.h"

#include <ctype.h>
#include <string.h>

enum { MAX_COMPARED = 128, OMITTED = 2, WRONG = 4 };

/* Leaving letters out is cheap, so that "blocking" is nearest to "blocking_calls". */
static size_t edit_distance(const char *typed, const char *name)
{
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

bool is_likely_typo(const struct name_search *search)
{
    return search->nearest && strlen(search->wanted) > 2 && search->distance <= 2 + WRONG + OMITTED;
}
