#include "report/gate/input.h"

#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/gate/figures.h"
#include "report/trace/files.h"

#include <string.h>

char *read_input(struct pool *pool, const char *what, const char *path, size_t limit,
                 const char *remedy)
{
    const char *problem = "it is UTF-16 text; save it as UTF-8";
    char *text = read_text_file(pool, path, limit, &problem);
    if (!text || (unsigned char)*text >= 0xfe) {
        complain("cannot read the %s %s: %s; %s", what, path, problem, remedy);
        return NULL;
    }
    return text + byte_order_mark_length(text);
}

struct name_search search_functions(const char *wanted)
{
    struct name_search search = {.wanted = wanted};
    /* A large baseline asks this for every site, so a right name skips the slow search. */
    for (enum cltap_function function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        if (strcasecmp(wanted, function_name(function)) == 0)
            return (struct name_search){wanted, function_name(function), function, 0};
    for (enum cltap_function function = 1; function < CLTAP_FUNCTION_COUNT; function++)
        offer_name(&search, function_name(function), function);
    return search;
}

struct name_search search_figures(const char *wanted)
{
    struct name_search search = {.wanted = wanted};
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        if (strcasecmp(wanted, figure_key(figure)) == 0)
            return (struct name_search){wanted, figure_key(figure), figure, 0};
    for (enum figure figure = 0; figure < EXACT_FIGURES; figure++)
        offer_name(&search, figure_key(figure), figure);
    return search;
}
