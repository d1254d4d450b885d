/* The gate's verdict as text or Markdown. */
#include "report/render/check_formats.h"

/* A log is searched and clicked on, so a site's line is never wrapped or shortened. */
static void write_culprit_lines(struct page *page, const struct outcome *outcome)
{
    EACH (culprit, outcome->culprits) {
        if (outcome->gate != GATE_RULE) {
            fprintf(page->out, "  %s\n", culprit->text);
            continue;
        }
        fprintf(page->out, "  %s%s%s at %s\n", culprit->amount, *culprit->amount ? " from " : "",
                function_name(culprit->function), culprit->place);
        page_paragraph(page, 4, TONE_PLAIN, NULL, culprit->detail);
    }
}

static void write_culprit_table(struct page *page, const struct outcome *outcome)
{
    const struct column columns[] = {
        {outcome->gate <= GATE_TIME   ? "Change"
         : outcome->gate == GATE_RULE ? "Lost"
                                      : "Amount",
         .align = COLUMN_RIGHT},
        {"Call", .align = COLUMN_LEFT},
        {"Where", .align = COLUMN_LEFT},
        {"", .align = COLUMN_LEFT},
        {0},
    };
    struct table table = {.page = page, .columns = columns};
    EACH (culprit, outcome->culprits) {
        table_cell(&table, "%s", culprit->amount);
        table_cell(&table, "%s", function_name(culprit->function));
        table_cell(&table, "%s", culprit->place);
        table_cell(&table, "%s", culprit->detail);
    }
    table_finish(&table);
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
    EACH (outcome, verdict->outcomes)
        if (outcome->failed)
            write_failure(&page, outcome);
    if (verdict->improvements.count + verdict->notes.count)
        page_gap(&page);
    EACH (improvement, verdict->improvements)
        page_paragraph(&page, 0, TONE_GOOD, "Improved:", *improvement);
    EACH (note, verdict->notes)
        page_paragraph(&page, 0, TONE_FAINT, NULL, *note);
    page_close(&page);
}
