#include "report/gate/hints.h"

#include "report/gate/shell.h"

#include <stdio.h>
#include <sys/stat.h>

/* With more tests than this to accept, the command takes them all. */
enum { MOST_TESTS_ACCEPTED = 10 };

struct hinter {
    struct verdict *verdict;
    struct pool *pool;
    const struct baseline *baseline;
    const char *path;
    const struct symbol_options *symbols;
};

static const char *options_text(struct pool *pool, const char *option, const char *const *values,
                                size_t count, const char *placeholder)
{
    const char **words = POOL_ARRAY(pool, const char *, count);
    for (size_t i = 0; i < count; i++)
        words[i] = shell_word(pool, values[i], placeholder);
    for (size_t i = 0; i < count; i++)
        obstack_printf(&pool->stack, " %s %s", option, words[i]);
    obstack_1grow(&pool->stack, '\0');
    return obstack_finish(&pool->stack);
}

#define OPTIONS_TEXT(pool, option, list, placeholder)                                              \
    options_text(pool, option, (list).items, (list).count, placeholder)

static const char *traces_text(const struct hinter *hinter)
{
    const struct job *job = hinter->verdict->job;
    if (job->run_count > MOST_TIMED_RUNS ||
        (hinter->baseline->timings.count && job->run_count < LEAST_TIMED_RUNS))
        return " TRACE...";
    const char *text = "";
    for (size_t run = 0; run < job->run_count; run++)
        text = pool_printf(hinter->pool, "%s %s", text,
                           shell_path(hinter->pool, job->paths[run], "TRACE"));
    return text;
}

/* The command repeats all that shaped the baseline, since a new one would otherwise lack its times
 * and patterns, or name its sites in another way.
 */
static void add_hint(const struct hinter *hinter, const char *text, const char *update)
{
    struct pool *pool = hinter->pool;
    const struct process_rules *rules = &hinter->baseline->processes;
    const struct symbol_options *symbols = hinter->symbols;
    struct stat status;
    bool is_file = stat(hinter->path, &status) == 0 && S_ISREG(status.st_mode);
    *APPEND(hinter->verdict->hints) = (struct hint){
        text, pool_printf(pool, "cltap baseline%s%s%s%s%s%s%s%s%s -o %s", traces_text(hinter),
                          update, hinter->baseline->timings.count ? " --time" : "",
                          OPTIONS_TEXT(pool, "--leave-out", rules->left_out, "PATTERN"),
                          OPTIONS_TEXT(pool, "--may-crash", rules->may_crash, "PATTERN"),
                          OPTIONS_TEXT(pool, "--own-code", symbols->own_code, "PATTERN"),
                          OPTIONS_TEXT(pool, "--library-code", symbols->library_code, "PATTERN"),
                          OPTIONS_TEXT(pool, "--symbols", symbols->folders, "DIR"),
                          symbols->use_debuginfod ? " --debuginfod" : "",
                          is_file ? shell_path(pool, hinter->path, "FILE") : "FILE")};
}

/* For the tests that failed; after a pass, for those that improved. */
static const char *accept_options(const struct hinter *hinter)
{
    const struct verdict *verdict = hinter->verdict;
    const char *names[MOST_TESTS_ACCEPTED];
    size_t count = 0;
    EACH (test, verdict->tests) {
        if (verdict->result == RESULT_FAILED ? test->result != TEST_FAILED : !test->has_improved)
            continue;
        if (count == MOST_TESTS_ACCEPTED)
            return " --accept '*'";
        names[count++] = test->name;
    }
    return options_text(hinter->pool, "--accept", names, count, "TEST");
}

void add_hints(struct verdict *verdict, const struct baseline *baseline, const char *path,
               const struct symbol_options *symbols)
{
    if (verdict->result == RESULT_UNJUDGED || verdict->job->failure)
        return;
    struct hinter hinter = {verdict, verdict->job->pool, baseline, path, symbols};
    bool has_failed = false;
    EACH (outcome, verdict->outcomes)
        has_failed |=
            outcome->failed && (outcome->gate == GATE_BASELINE || outcome->gate == GATE_TIME);
    if (has_failed || verdict->improvements.count)
        add_hint(&hinter,
                 pool_printf(hinter.pool, "%s, %s and commit it:",
                             has_failed ? "If the change is meant" : "To keep the gain",
                             baseline->by_test ? "update the baseline" : "write a new baseline"),
                 accept_options(&hinter));
    if (verdict->test_counts[TEST_NEW])
        add_hint(&hinter, "To add the new tests, and leave the others as they are:", " --update");
}
