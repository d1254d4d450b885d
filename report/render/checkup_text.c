#include "report/render/checkup_text.h"

#include "report/render/page.h"

enum { LABEL_WIDTH = 9 };

void print_checkup(const struct checkup *checkup, FILE *out)
{
    static const struct {
        enum tone tone;
        const char *label, *conclusion;
    } healths[] = {
        [HEALTH_OK] = {TONE_GOOD, "ok", "Recording will work."},
        [HEALTH_WARNING] = {TONE_WARNING, "warning", "Recording will work; mind the warnings."},
        [HEALTH_PROBLEM] = {TONE_BAD, "problem",
                            "Recording will not work until that is put right."},
    };
    struct page page = page_open(out, PAGE_TEXT);
    EACH (check, checkup->checks) {
        page_set_tone(&page, healths[check->health].tone);
        fprintf(out, "%-*s", LABEL_WIDTH, healths[check->health].label);
        page_set_tone(&page, TONE_PLAIN);
        /* Not wrapped: it holds paths, to be copied. */
        fprintf(out, "%s: %s\n", check->subject, check->fact);
        if (check->remedy)
            page_paragraph(&page, LABEL_WIDTH, TONE_PLAIN, NULL, check->remedy);
    }
    fputc('\n', out);
    page_paragraph(&page, 0, healths[checkup->worst].tone, NULL,
                   healths[checkup->worst].conclusion);
    page_close(&page);
}
