/* The gate's verdict as JUnit XML: a test case for each check. */
#include "report/render/check_formats.h"
#include "report/render/page_html.h"

/* The verdict's strings are printable, so XML allows all their characters. */
static void write_xml(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    html_text(out, text);
    fputs(after, out);
}

static void write_case(FILE *out, const struct outcome *outcome)
{
    write_xml(out, "    <testcase classname=\"cltap.", gate_name(outcome->gate), "\"");
    write_xml(out, " name=\"", outcome->title, "\" time=\"0\"");
    if (!outcome->failed) {
        fputs("/>\n", out);
        return;
    }
    write_xml(out, ">\n      <failure type=\"", outcome->key, "\"");
    write_xml(out, " message=\"", outcome->message, "\">");
    write_xml(out, "", outcome->message, "\n");
    EACH (culprit, outcome->culprits)
        write_xml(out, "", culprit->text, "\n");
    if (outcome->more_culprits)
        fprintf(out, "and %zu more\n", outcome->more_culprits);
    if (outcome->advice)
        write_xml(out, "", outcome->advice, "\n");
    fputs("</failure>\n    </testcase>\n", out);
}

void write_check_junit(const struct verdict *verdict, FILE *out)
{
    char totals[128];
    snprintf(totals, sizeof totals, "name=\"cltap\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
             verdict->outcomes.count + verdict->faults.count, verdict->failure_count,
             verdict->faults.count);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
            "  <testsuite %s skipped=\"0\" time=\"0\">\n",
            totals, totals);
    EACH (fault, verdict->faults) {
        fprintf(out, "    <testcase classname=\"cltap\" name=\"not judged %td\" time=\"0\">\n",
                fault - verdict->faults.items + 1);
        write_xml(out, "      <error type=\"unjudged\" message=\"", *fault, "\">");
        write_xml(out, "", *fault, "</error>\n    </testcase>\n");
    }
    EACH (outcome, verdict->outcomes)
        write_case(out, outcome);
    write_xml(out, "    <system-out>", verdict->headline, "\n");
    EACH (improvement, verdict->improvements)
        write_xml(out, "", *improvement, "\n");
    EACH (note, verdict->notes)
        write_xml(out, "", *note, "\n");
    fputs("</system-out>\n  </testsuite>\n</testsuites>\n", out);
}
