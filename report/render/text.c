/* A report as text or Markdown: the verdict, the split of time and the findings, then the tables.
 */
#include "report/render/text_tables.h"

enum { USUAL_ROWS = 10 };

static enum tone verdict_tone(const struct report *report)
{
    enum severity worst = worst_severity(&report->findings);
    return worst == SEVERITY_CRITICAL  ? TONE_BAD
           : worst == SEVERITY_WARNING ? TONE_WARNING
                                       : TONE_GOOD;
}

void render_page(const struct report *report, struct page *page, enum detail detail)
{
    struct view view = {report, report->model, page, detail == DETAIL_ALL ? SIZE_MAX : USUAL_ROWS,
                        detail == DETAIL_ALL};
    show_window(&view);
    page_paragraph(page, 0, verdict_tone(report), detail == DETAIL_BRIEF ? "cltap:" : NULL,
                   report->verdict);
    if (detail != DETAIL_BRIEF)
        page_paragraph(page, 0, TONE_FAINT, NULL, report->title);
    EACH (loss, report->losses)
        page_paragraph(page, 0, TONE_WARNING, "Incomplete:", *loss);
    show_long_moment(&view);
    if (detail != DETAIL_BRIEF)
        show_time_split(&view);
    show_findings(&view, detail);
    if (detail == DETAIL_BRIEF)
        return;
    show_hot_lines(&view);
    show_slow_moments(&view);
    show_scopes(&view);
    for (size_t i = 0; i < view.model->devices.count; i++)
        if (view.model->devices.items[i].commands)
            show_device_tables(&view, i);
    show_run_tables(&view);
    if (report->notes.count)
        page_heading(page, "Notes");
    EACH (note, report->notes)
        page_paragraph(page, 2, TONE_PLAIN, page->style == PAGE_TEXT ? "-" : NULL, *note);
}
