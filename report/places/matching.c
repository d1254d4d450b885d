/* Line numbers change with every edit, so a line is known by its function, by its place among that
 * function's calls, and by how much it does.
 *
 * First the lines of each function are aligned, as diff does with text:
 *
 *     before:  write 64 KiB                  write 16 KiB   finish
 *     now:     write 64 KiB   read 4 B       write 32 KiB   finish
 *              unchanged      new            changed        unchanged
 *
 * Then each line that is new or changed is looked for among those that are gone or changed, which
 * finds lines that moved and functions that were renamed.
 */
#include "report/places/matching.h"

#include "report/base/numbers.h"
#include "report/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Functions with more pairs of lines than this are matched by their counts alone. */
enum { MAX_ALIGNED_PAIRS = 1 << 22 };

/* Changing a line's counts is a likelier edit than removing one line and adding another. */
enum { CHANGE_COST = 3, GAP_COST = 2, NO_MATCH_COST = 3 * GAP_COST };

/* Clang puts a lambda's path and line in its name, and in that of any template that takes it. They
 * change with every edit, so they are cut off.
 */
static void grow_stable_name(struct pool *pool, const char *function)
{
    const char *place = strstr(function, "(lambda at ");
    obstack_printf(&pool->stack, "%.*s%s", place ? (int)(place - function) : INT_MAX, function,
                   place ? "(lambda)" : "");
}

static const char *stable_name(struct pool *pool, const char *function)
{
    grow_stable_name(pool, function);
    obstack_1grow(&pool->stack, '\0');
    return obstack_finish(&pool->stack);
}

size_t own_frame_of(struct stack stack)
{
    size_t index = 0;
    while (stack.frames[index]->ownership != stack.frames[stack.count - 1]->ownership)
        index++;
    return index;
}

/* A function that calls itself is listed once. */
struct line_name name_stack(struct pool *pool, struct stack stack)
{
    size_t own = own_frame_of(stack);
    const struct location *at = stack.frames[own];
    const char *function = text_or(at->function, ""), *last = function;
    for (size_t i = own + 1; i < stack.count; i++) {
        const char *caller = stack.frames[i]->function;
        if (stack.frames[i]->ownership != at->ownership || !caller || strcmp(caller, last) == 0)
            continue;
        if (obstack_object_size(&pool->stack))
            obstack_grow(&pool->stack, CALLER_SEPARATOR, strlen(CALLER_SEPARATOR));
        grow_stable_name(pool, last = caller);
    }
    obstack_1grow(&pool->stack, '\0');
    const char *callers = obstack_finish(&pool->stack);
    return (struct line_name){
        at->file ? basename(at->file) : text_or(at->module, ""), stable_name(pool, function),
        callers, stable_name(pool, own ? text_or(stack.frames[own - 1]->function, "") : "")};
}

int compare_line_names(const struct line_name *a, const struct line_name *b)
{
    int order = strcmp(a->file, b->file) ?: strcmp(a->function, b->function);
    return order ?: strcmp(a->callers, b->callers) ?: strcmp(a->through, b->through);
}

int compare_positions(const struct location *a, const struct location *b)
{
    return COMPARE(a->line, b->line) ?: a->line ? 0 : COMPARE(a->address, b->address);
}

struct matcher {
    struct lines before, now;
    bool (*has_same_counts)(const void *before, const void *now);
    struct line_match *matches;   /* by line of `now` */
    struct line_match **taken_by; /* by line of `before` */
    bool *function_remains;       /* by line of `before`: `now` has its function too */
};

static const struct line_match unmatched = {.before = NO_LINE, .twin = NO_LINE};

static bool is_unchanged(const struct matcher *matcher, const struct line *before,
                         const struct line *now)
{
    return before->function == now->function &&
           matcher->has_same_counts(before->counts, now->counts);
}

static struct line_match *match_of(const struct matcher *matcher, const struct line *now)
{
    return &matcher->matches[now - matcher->now.items];
}

static void pair(struct matcher *matcher, const struct line *before, const struct line *now,
                 bool is_certain)
{
    struct line_match *match = match_of(matcher, now);
    uint32_t index = before - matcher->before.items;
    if (matcher->taken_by[index])
        *matcher->taken_by[index] = unmatched;
    if (match->before != NO_LINE)
        matcher->taken_by[match->before] = NULL;
    bool is_same = is_unchanged(matcher, before, now);
    *match = (struct line_match){index, NO_LINE, is_same, is_certain || is_same};
    matcher->taken_by[index] = match;
}

/* False without line numbers, since the order of the calls is then only the compiler's choice. */
static bool makes_same_calls(struct lines before, struct lines now)
{
    bool same = before.count == now.count;
    for (size_t i = 0; same && i < now.count; i++)
        same = before.items[i].function == now.items[i].function && now.items[i].location->line;
    return same;
}

/* Whether a function's lines pair off in order: all have the same counts as before, or all have the
 * same line numbers. That holds for most functions, and spares aligning them.
 */
static bool is_in_step(const struct matcher *matcher, struct lines before, struct lines now)
{
    bool is_as_it_was = before.count == now.count, is_where_it_was = is_as_it_was;
    for (size_t i = 0; i < now.count && (is_as_it_was || is_where_it_was); i++) {
        const struct line *old = &before.items[i], *line = &now.items[i];
        is_as_it_was = is_as_it_was && is_unchanged(matcher, old, line);
        is_where_it_was = is_where_it_was && old->function == line->function && old->location &&
                          compare_positions(old->location, line->location) == 0;
    }
    return is_as_it_was || is_where_it_was;
}

static uint32_t pair_cost(const struct matcher *matcher, const struct line *before,
                          const struct line *now)
{
    if (before->function != now->function)
        return NO_MATCH_COST;
    return is_unchanged(matcher, before, now) ? 0 : CHANGE_COST;
}

/* Pairs a function's lines so that the edits between the two cost least. REST(i, j) is the least
 * cost of turning the old lines from i on into the new ones from j on.
 */
static void align(struct matcher *matcher, struct lines before, struct lines now)
{
    size_t width = now.count + 1;
    if (before.count * width > MAX_ALIGNED_PAIRS)
        return;
    uint32_t *rest = NEW_ARRAY(uint32_t, (before.count + 1) * width);
#define REST(i, j) rest[(i)*width + (j)]
#define PAIRED(i, j)                                                                               \
    (pair_cost(matcher, before.items + (i), now.items + (j)) + REST((i) + 1, (j) + 1))
    for (size_t i = before.count + 1; i-- > 0;)
        for (size_t j = width; j-- > 0;)
            REST(i, j) = i == before.count || j == now.count
                             ? GAP_COST * (before.count - i + now.count - j)
                             : MIN(PAIRED(i, j), GAP_COST + MIN(REST(i + 1, j), REST(i, j + 1)));
    bool is_certain = makes_same_calls(before, now);
    for (size_t i = 0, j = 0; i < before.count && j < now.count;) {
        if (REST(i, j) == PAIRED(i, j))
            pair(matcher, &before.items[i++], &now.items[j++], is_certain);
        else if (REST(i, j) == GAP_COST + REST(i + 1, j))
            i++;
        else
            j++;
    }
    free(rest);
}

static struct lines function_at(struct lines all, size_t at)
{
    struct lines lines = {all.items + at, 1};
    while (at + lines.count < all.count &&
           compare_line_names(lines.items->name, lines.items[lines.count].name) == 0)
        lines.count++;
    return lines;
}

static void align_functions(struct matcher *matcher)
{
    for (size_t i = 0, j = 0; i < matcher->before.count && j < matcher->now.count;) {
        int order = compare_line_names(matcher->before.items[i].name, matcher->now.items[j].name);
        if (order) {
            *(order < 0 ? &i : &j) += 1;
            continue;
        }
        struct lines before = function_at(matcher->before, i), now = function_at(matcher->now, j);
        if (is_in_step(matcher, before, now))
            for (size_t k = 0; k < now.count; k++)
                pair(matcher, &before.items[k], &now.items[k], true);
        else
            align(matcher, before, now);
        for (size_t k = 0; k < before.count; k++)
            matcher->function_remains[i++] = true;
        j += now.count;
    }
}

/* From the surest way to find a line that has moved, to the least sure. */
enum clue {
    REORDERED,           /* the same counts, function and callers */
    CALLED_OTHERWISE,    /* the same counts and function */
    MOVED,               /* the same counts */
    REWRITTEN,           /* the same function and callers */
    RENAMED_AND_CHANGED, /* the old line's function is gone */
};

/* MOVED is tried three times: finding one moved line frees another that was mistaken for it. */
static const enum clue clues[] = {REORDERED, CALLED_OTHERWISE,   MOVED, MOVED, MOVED,
                                  REWRITTEN, RENAMED_AND_CHANGED};

static bool is_in_same_function(const struct line *a, const struct line *b)
{
    return strcmp(a->name->function, b->name->function) == 0 &&
           strcmp(a->name->file, b->name->file) == 0;
}

static bool follows_clue(const struct matcher *matcher, enum clue clue, uint32_t index,
                         const struct line *now)
{
    const struct line *before = &matcher->before.items[index];
    const struct line_match *taker = matcher->taken_by[index];
    if (before->function != now->function || (taker && taker->is_unchanged))
        return false;
    if (clue == REORDERED)
        return is_unchanged(matcher, before, now) &&
               compare_line_names(before->name, now->name) == 0;
    bool is_paired = match_of(matcher, now)->before != NO_LINE;
    /* Two functions whose counts change places are taken for a rise and a saving, not for moves. */
    if (clue <= MOVED)
        return !(taker && is_paired) && is_unchanged(matcher, before, now) &&
               (clue == MOVED || is_in_same_function(before, now));
    if (taker || is_paired)
        return false;
    return clue == REWRITTEN ? compare_line_names(before->name, now->name) == 0
                             : !matcher->function_remains[index];
}

/* The lines of `before` that are gone or changed, listed by the function that they call. */
struct candidates {
    uint32_t first[CLTAP_FUNCTION_COUNT], *next;
};

static void follow_clue(struct matcher *matcher, enum clue clue, struct candidates *candidates)
{
    for (size_t function = 0; function < CLTAP_FUNCTION_COUNT; function++)
        candidates->first[function] = NO_LINE;
    for (size_t i = matcher->before.count; i-- > 0;) {
        uint32_t *first = &candidates->first[matcher->before.items[i].function];
        if (matcher->taken_by[i] && matcher->taken_by[i]->is_unchanged)
            continue;
        candidates->next[i] = *first;
        *first = i;
    }
    EACH (line, matcher->now) {
        if (match_of(matcher, line)->is_unchanged)
            continue;
        uint32_t *link = &candidates->first[line->function];
        while (*link != NO_LINE && !follows_clue(matcher, clue, *link, line))
            link = &candidates->next[*link];
        if (*link == NO_LINE)
            continue;
        pair(matcher, &matcher->before.items[*link], line, false);
        *link = candidates->next[*link];
    }
}

static void find_twins(struct matcher *matcher)
{
    for (size_t i = 1; i < matcher->now.count; i++) {
        const struct line *line = &matcher->now.items[i];
        uint32_t above = matcher->matches[i - 1].before;
        if (matcher->matches[i].before == NO_LINE && above != NO_LINE &&
            is_unchanged(matcher, &matcher->before.items[above], line) &&
            compare_line_names(line[-1].name, line->name) == 0)
            matcher->matches[i].twin = i - 1;
    }
}

struct line_match *match_lines(struct lines before, struct lines now,
                               bool (*has_same_counts)(const void *before, const void *now))
{
    struct matcher matcher = {before,
                              now,
                              has_same_counts,
                              NEW_ARRAY(struct line_match, now.count),
                              NEW_ARRAY(struct line_match *, before.count),
                              NEW_ARRAY(bool, before.count)};
    struct candidates candidates = {.next = NEW_ARRAY(uint32_t, before.count)};
    for (size_t i = 0; i < now.count; i++)
        matcher.matches[i] = unmatched;
    align_functions(&matcher);
    for (const enum clue *clue = clues; clue < clues + COUNT_OF(clues); clue++)
        follow_clue(&matcher, *clue, &candidates);
    find_twins(&matcher);
    FREE_ALL(candidates.next, matcher.taken_by, matcher.function_remains);
    return matcher.matches;
}
