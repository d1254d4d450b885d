/* The gate's verdict as JUnit XML: a test case for each check, and for each test. */
#include "report/render/check_formats.h"
#include "report/render/page_html.h"

/* The verdict's strings are printable, so XML allows all their characters. */
static void write_xml(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    html_text(out, text);
    fputs(after, out);
}

static void write_failure(FILE *out, const struct outcome *outcome)
{
    if (outcome->test)
        write_xml(out, "", outcome->title, ": ");
    write_xml(out, "", outcome->message, "\n");
    EACH (culprit, outcome->culprits) {
        write_xml(out, "", culprit->text, "\n");
        if (culprit->context)
            write_xml(out, "  ", culprit->context, "\n");
    }
    if (outcome->more_culprits)
        fprintf(out, "and %zu more\n", outcome->more_culprits);
    if (outcome->advice)
        write_xml(out, "", outcome->advice, "\n");
}

static void write_case(FILE *out, const char *group, const char *name,
                       const struct outcome *failures, size_t count)
{
    write_xml(out, "    <testcase classname=\"cltap.", group, "\"");
    write_xml(out, " name=\"", name, "\" time=\"0\"");
    if (!failures || count == 0) {
        fputs("/>\n", out);
        return;
    }
    write_xml(out, ">\n      <failure type=\"", failures->key, "\"");
    write_xml(out, " message=\"", failures->message, "\">");
    for (size_t i = 0; i < count; i++)
        write_failure(out, &failures[i]);
    fputs("</failure>\n    </testcase>\n", out);
}

static void write_test(FILE *out, const struct verdict *verdict, const struct test_verdict *test)
{
    if (test->result == TEST_PASSED || test->result == TEST_FAILED) {
        write_case(out, "test", test->name,
                   test->result == TEST_FAILED ? &verdict->outcomes.items[test->first_outcome]
                                               : NULL,
                   test->end_outcome - test->first_outcome);
        return;
    }
    write_xml(out, "    <testcase classname=\"cltap.test\" name=\"", test->name,
              "\" time=\"0\">\n");
    fputs(test->result == TEST_NEW
              ? "      <system-out>New: the baseline has no limits for it.</system-out>\n"
              : "      <skipped message=\"It did not run, or made no call.\"/>\n",
          out);
    fputs("    </testcase>\n", out);
}

void write_check_junit(const struct verdict *verdict, FILE *out)
{
    size_t warnings = verdict->warning != NULL;
    size_t cases = verdict->tests.count + verdict->faults.count + warnings;
    size_t failures = verdict->test_counts[TEST_FAILED];
    EACH (outcome, verdict->outcomes) {
        cases += !outcome->test;
        failures += !outcome->test && outcome->failed;
    }
    char totals[128];
    snprintf(totals, sizeof totals, "name=\"cltap\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
             cases, failures, verdict->faults.count);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
            "  <testsuite %s skipped=\"%zu\" time=\"0\">\n",
            totals, totals, verdict->test_counts[TEST_ABSENT] + warnings);
    /* JUnit has no warnings, and a skipped case is the one kind that shows without failing. */
    if (verdict->warning)
        write_xml(out,
                  "    <testcase classname=\"cltap\" name=\"exit status\" time=\"0\">\n"
                  "      <skipped message=\"",
                  verdict->warning, "\"/>\n    </testcase>\n");
    EACH (fault, verdict->faults) {
        fprintf(out, "    <testcase classname=\"cltap\" name=\"not judged %td\" time=\"0\">\n",
                fault - verdict->faults.items + 1);
        write_xml(out, "      <error type=\"unjudged\" message=\"", *fault, "\">");
        write_xml(out, "", *fault, "</error>\n    </testcase>\n");
    }
    EACH (test, verdict->tests)
        write_test(out, verdict, test);
    EACH (outcome, verdict->outcomes)
        if (!outcome->test)
            write_case(out, gate_name(outcome->gate), outcome->title, outcome, outcome->failed);
    write_xml(out, "    <system-out>", verdict->headline, "\n");
    EACH (improvement, verdict->improvements)
        write_xml(out, "", *improvement, "\n");
    EACH (note, verdict->notes)
        write_xml(out, "", *note, "\n");
    EACH (hint, verdict->hints) {
        write_xml(out, "", hint->text, "\n");
        write_xml(out, "  ", hint->command, "\n");
    }
    fputs("</system-out>\n  </testsuite>\n</testsuites>\n", out);
}
