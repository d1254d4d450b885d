/* Tells which lines of two builds are the same one, when lines move and names change. `check` and
 * `diff` both decide it here.
 */
#ifndef REPORT_PLACES_MATCHING_H
#define REPORT_PLACES_MATCHING_H

#include "report/places/places.h"

/* What a line is known by in any build, whatever its number. Each part is "" if unknown. */
struct line_name {
    const char *file;     /* without its folder; the module's name where there are no lines */
    const char *function; /* that holds the line */
    const char *callers;  /* of that function, innermost first: "step < main" */
    const char *through;  /* the function of a library that the line calls */
};

#define CALLER_SEPARATOR " < "

/* The index of the innermost of the user's frames. */
size_t own_frame_of(struct stack stack);

/* The name of that frame's line. Its strings are the pool's or the stack's. */
struct line_name name_stack(struct pool *pool, struct stack stack);
int compare_line_names(const struct line_name *a, const struct line_name *b);

/* By line, or by address where there are none. */
int compare_positions(const struct location *a, const struct location *b);

struct line {
    const struct line_name *name;
    enum cltap_function function;    /* that it calls */
    const struct location *location; /* NULL where only the order of the lines was kept */
    const void *counts;              /* for `has_same_counts` */
};

/* In order of name, and then as in the source. */
struct lines {
    struct line *items;
    size_t count;
};

#define NO_LINE UINT32_MAX

struct line_match {
    uint32_t before; /* NO_LINE if the line is new */
    uint32_t twin;   /* of a new line: an equal one above it, which may be the new one instead */
    bool is_unchanged;
    bool is_certain; /* it is unchanged, or its function still makes the same calls in order */
};

/* One for each line of `now`, for the caller to free. No line of `before` is in two. */
struct line_match *match_lines(struct lines before, struct lines now,
                               bool (*has_same_counts)(const void *before, const void *now));

#endif
