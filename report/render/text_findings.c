/* The findings of a text or Markdown report: what was seen, and what to do at each line. */
#include "report/base/units.h"
#include "report/render/text_tables.h"

enum { BRIEF_FINDINGS = 3, USUAL_FINDINGS = 8, USUAL_EDITS = 8, INDENT = 3, EDIT_INDENT = 5 };

static void show_labelled(struct page *page, const char *label, const char *text)
{
    if (text)
        page_paragraph(page, INDENT, TONE_STRONG, label, text);
}

static void show_title(const struct view *view, const struct finding *finding, size_t number)
{
    static const enum tone tones[] = {TONE_STRONG, TONE_WARNING, TONE_BAD};
    static const char *const safeties[] = {
        [SAFETY_NO_FIX] = "",
        [SAFETY_SAFE] = "; safe",
        [SAFETY_CHECK] = "; check first",
        [SAFETY_REDESIGN] = "; a redesign",
    };
    struct page *page = view->page;
    const char *saving = "";
    if (finding->saving_ns > 0)
        saving =
            pool_printf(page->pool, "saves %s%s%s", finding->is_upper_bound ? "up to " : "",
                        saving_text(view->report, finding->saving_ns), safeties[finding->safety]);
    page_paragraph(page, 0, tones[finding->severity],
                   pool_printf(page->pool, "%zu. %s, %s%s", number, finding->rule,
                               severity_name(finding->severity), *saving ? ":" : ""),
                   saving);
}

static void show_line(const struct view *view, uint32_t index, const char *source)
{
    struct page *page = view->page;
    const struct site *site = &view->model->sites.items[index];
    const struct location *helper = site_helper(site);
    page_paragraph(page, INDENT, TONE_PLAIN, NULL,
                   pool_printf(page->pool, "%s in %s%s%s", function_name(site->function),
                               site_text(view, index), helper ? ", through " : "",
                               helper ? location_text(page->pool, helper) : ""));
    if (source)
        page_paragraph(page, EDIT_INDENT, TONE_FAINT, ">", source);
}

static void show_edits(const struct view *view, const struct finding *finding)
{
    struct page *page = view->page;
    size_t shown = 0, inherited = 0;
    EACH (edit, finding->edits) {
        inherited += edit->is_inherited && edit->action != ACTION_KEEP;
        if (edit->is_inherited || (shown++ >= USUAL_EDITS && !view->shows_all))
            continue;
        show_line(view, edit->site, edit->source);
        page_paragraph(page, EDIT_INDENT, TONE_STRONG,
                       edit->action == ACTION_KEEP ? "Keep:" : "Fix:", edit->text);
    }
    if (shown > USUAL_EDITS && !view->shows_all)
        page_paragraph(page, INDENT, TONE_WARNING, NULL,
                       pool_printf(page->pool, "And %zu more line%s; --all shows them.",
                                   shown - USUAL_EDITS, plural(shown - USUAL_EDITS)));
    if (inherited)
        show_labelled(page, "With:", "The safer edits to this loop; the saving includes theirs.");
}

static void show_finding(const struct view *view, const struct finding *finding, size_t number,
                         enum detail detail)
{
    struct page *page = view->page;
    bool is_brief = detail == DETAIL_BRIEF;
    show_title(view, finding, number);
    if (!finding->edits.count)
        show_line(view, finding->site, finding->source);
    if (!is_brief || !finding->edits.count)
        show_labelled(page, "Seen:", finding->message);
    show_labelled(page, "Saves:", saving_each_text(view->report, finding));
    if (!is_brief)
        show_labelled(page, "Repeats:", finding->sequence);
    if (finding->edits.count)
        show_edits(view, finding);
    else if (!is_brief)
        show_labelled(page, "Fix:", finding->advice);
    /* Even the briefest form gives no edit without its condition. */
    show_labelled(page, "Assumes:", finding->assumes);
    if (is_brief)
        return;
    if (finding->assumes)
        show_labelled(page, "To find out:", settling_command(view->report, finding));
    if (rests_on_unexplained_time(finding))
        show_labelled(page, "But:",
                      "Most of this saving is delay that no latency, size or first use accounts "
                      "for. It may be noise: see whether another run shows it too.");
    if (finding->is_outdone)
        show_labelled(page, "But:", "Another finding does more at the same lines.");
    page_gap(page);
}

static void show_plan(const struct view *view, const struct plan *plan)
{
    page_paragraph(
        view->page, 0, TONE_STRONG, NULL,
        pool_printf(view->page->pool,
                    "The next %zu are one plan for the loop in %s, the safest first. Together they "
                    "save up to %s.",
                    plan->finding_count, site_text(view, plan->site),
                    saving_text(view->report, plan->saving_ns)));
}

static const char *heading(const struct view *view)
{
    const struct findings *findings = &view->report->findings;
    size_t steps = 0, safe = 0;
    EACH (finding, findings->list) {
        steps += finding->saving_ns > 0 && !finding->is_outdone;
        safe += finding->saving_ns > 0 && !finding->is_outdone && finding->safety == SAFETY_SAFE;
    }
    if (steps < 2 || (findings->plans.count == 1 && findings->plans.items->finding_count == steps))
        return "Findings";
    return pool_printf(view->page->pool, "Findings: all the fixes together save %s%s",
                       safe < steps ? "up to " : "",
                       saving_text(view->report, findings->combined_saving_ns));
}

static bool is_shown(const struct finding *finding, size_t shown, enum detail detail)
{
    if (detail == DETAIL_ALL)
        return true;
    size_t most = detail == DETAIL_BRIEF ? BRIEF_FINDINGS : USUAL_FINDINGS;
    /* A failure has no saving, so it comes late, but it must not be left out. */
    if (finding->is_failure)
        return shown < 2 * most;
    return shown < most && !finding->is_outdone && !finding->is_minor &&
           (detail != DETAIL_BRIEF || finding->severity > SEVERITY_INFO);
}

void show_findings(const struct view *view, enum detail detail)
{
    const struct findings *findings = &view->report->findings;
    size_t shown = 0;
    uint32_t plan = 0;
    EACH (finding, findings->list) {
        if (!is_shown(finding, shown, detail))
            continue;
        if (!shown && detail != DETAIL_BRIEF)
            page_heading(view->page, heading(view));
        if (finding->plan && finding->plan != plan && detail != DETAIL_BRIEF)
            show_plan(view, &findings->plans.items[finding->plan - 1]);
        plan = finding->plan ? finding->plan : plan;
        show_finding(view, finding, ++shown, detail);
    }
    if (detail != DETAIL_BRIEF && shown && shown < findings->list.count)
        page_paragraph(view->page, 0, TONE_FAINT, NULL,
                       pool_printf(view->page->pool, "And %zu more; --all shows them.",
                                   findings->list.count - shown));
}
