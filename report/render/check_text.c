/* The gate's verdict as text or Markdown. */
#include "report/render/check_formats.h"
#include "report/render/table.h"

/* Of the failed tests after the first MOST_TESTS_IN_FULL, only the name and the line are shown. */
enum { MOST_TESTS_IN_FULL = 10, MOST_TESTS_NAMED = 200, MOST_LINES = 10 };

/* A log is searched and clicked on, so a site's line is never wrapped or shortened. */
static void write_culprit_lines(struct page *page, const struct outcome *outcome)
{
    EACH (culprit, outcome->culprits) {
        if (outcome->gate != GATE_RULE) {
            fprintf(page->out, "  %s\n", culprit->text);
            if (culprit->context)
                fprintf(page->out, "    %s\n", culprit->context);
            continue;
        }
        fprintf(page->out, "  %s%s%s at %s\n", culprit->amount, *culprit->amount ? " from " : "",
                function_name(culprit->function), culprit->place);
        page_paragraph(page, 4, TONE_PLAIN, NULL, culprit->detail);
    }
}

static void write_culprit_table(struct page *page, const struct outcome *outcome)
{
    const char *amount_title = outcome->gate <= GATE_TIME   ? "Change"
                               : outcome->gate == GATE_RULE ? "Lost"
                                                            : "Amount";
    struct table table = {.page = page};
    EACH (culprit, outcome->culprits) {
        table_row(&table);
        number_cell(&table, amount_title, culprit->amount);
        text_cell(&table, "Call", function_name(culprit->function));
        text_cell(&table, "Where", culprit->place);
        text_cell(&table, "", culprit->detail);
    }
    table_finish(&table);
    if (outcome->culprits.count && outcome->culprits.items->context)
        page_paragraph(page, 0, TONE_FAINT, NULL, outcome->culprits.items->context);
}

static void write_failure(struct page *page, const struct outcome *outcome)
{
    page_gap(page);
    page_paragraph(page, 0, TONE_STRONG, pool_printf(page->pool, "%s:", outcome->title),
                   outcome->message);
    if (page->style == PAGE_TEXT)
        write_culprit_lines(page, outcome);
    else
        write_culprit_table(page, outcome);
    if (outcome->more_culprits)
        page_paragraph(page, 2, TONE_FAINT, NULL,
                       pool_printf(page->pool, "and %zu more", outcome->more_culprits));
    if (outcome->advice)
        page_paragraph(page, 2, TONE_PLAIN, NULL, outcome->advice);
}

static void write_unwrapped(struct page *page, const char *text)
{
    if (page->style == PAGE_TEXT)
        fprintf(page->out, "  %s\n", text);
    else
        page_paragraph(page, 2, TONE_PLAIN, NULL, text);
}

static void write_edited_lines(struct page *page, const struct verdict *verdict)
{
    for (size_t i = 0; i < MIN(verdict->lines.count, MOST_LINES); i++)
        if (verdict->lines.items[i].test_count > 1)
            write_unwrapped(page, verdict->lines.items[i].text);
}

/* `number` counts the failed tests from 1. */
static void write_failed_test(struct page *page, const struct verdict *verdict,
                              const struct test_verdict *test, size_t number)
{
    for (size_t i = test->first_outcome; number <= MOST_TESTS_IN_FULL && i < test->end_outcome; i++)
        write_failure(page, &verdict->outcomes.items[i]);
    if (number == MOST_TESTS_IN_FULL + 1) {
        page_gap(page);
        page_paragraph(page, 0, TONE_STRONG, NULL, "These failed too:");
    }
    const struct culprit *culprit = leading_culprit(verdict, test);
    if (number > MOST_TESTS_IN_FULL && number <= MOST_TESTS_NAMED)
        write_unwrapped(page, pool_printf(page->pool, "%s%s%s", test->name, culprit ? ", at " : "",
                                          culprit ? culprit->place : ""));
}

/* Those that fail at a line of the user's come first. */
static void write_failed_tests(struct page *page, const struct verdict *verdict)
{
    size_t count = 0;
    for (int round = 0; round < 2; round++)
        EACH (test, verdict->tests) {
            const struct culprit *culprit = leading_culprit(verdict, test);
            if (test->result == TEST_FAILED && (culprit && culprit->is_own) == (round == 0))
                write_failed_test(page, verdict, test, ++count);
        }
    if (count > MOST_TESTS_NAMED)
        page_paragraph(page, 2, TONE_FAINT, NULL,
                       pool_printf(page->pool, "and %zu more, which JSON and JUnit list",
                                   count - MOST_TESTS_NAMED));
}

/* A command is never wrapped or escaped, so that it can be pasted. In Markdown the indent makes it
 * code, which only a new line could end.
 */
static void write_hint(struct page *page, const struct hint *hint)
{
    page_paragraph(page, 0, TONE_FAINT, NULL, hint->text);
    fprintf(page->out, page->style == PAGE_TEXT ? "  %s\n" : "    %s\n\n", hint->command);
}

void write_check_page(const struct verdict *verdict, FILE *out, enum page_style style)
{
    static const char *const labels[] = {"Passed:", "Failed:", "Not judged:"};
    static const enum tone tones[] = {TONE_GOOD, TONE_BAD, TONE_WARNING};
    struct page page = page_open(out, style);
    if (style == PAGE_MARKDOWN)
        page_heading(&page, "cltap check");
    page_paragraph(&page, 0, tones[verdict->result], labels[verdict->result], verdict->headline);
    EACH (fault, verdict->faults)
        page_paragraph(&page, 2, TONE_PLAIN, NULL, *fault);
    write_edited_lines(&page, verdict);
    write_failed_tests(&page, verdict);
    EACH (outcome, verdict->outcomes)
        if (outcome->failed && !outcome->test)
            write_failure(&page, outcome);
    if (verdict->improvements.count + verdict->notes.count + verdict->hints.count)
        page_gap(&page);
    EACH (improvement, verdict->improvements)
        page_paragraph(&page, 0, TONE_GOOD, "Improved:", *improvement);
    EACH (note, verdict->notes)
        page_paragraph(&page, 0, TONE_FAINT, NULL, *note);
    EACH (hint, verdict->hints)
        write_hint(&page, hint);
    page_close(&page);
}
