#include "report/analysis/largest_cost.h"

#include "report/base/units.h"
#include "report/model/stream.h"

/* Of the run. */
static const double large_cost_share = 0.1, small_saving_share = 0.05;

#define SENTENCE(report, ...) pool_printf((report)->model->pool, __VA_ARGS__)

static const char *call_text(const struct report *report, uint32_t site_index)
{
    const struct site *site = &report->model->sites.items[site_index];
    return SENTENCE(report, "%s in %s", function_name(site->function),
                    location_text(report->model->pool, &site->location));
}

static const struct hot_line *hottest_of(const struct summary *summary, enum time_part part)
{
    EACH (line, summary->hot_lines)
        if (line->part == part)
            return line;
    return NULL;
}

const char *describe_rests(const struct report *report)
{
    const struct summary *summary = &report->summary;
    int64_t rest_ns = rest_left_out_ns(summary);
    const struct hot_line *longest = NULL;
    EACH (line, summary->hot_lines)
        longest = line->rest_ns > (longest ? longest->rest_ns : 0) ? line : longest;
    if (!rest_ns || !longest)
        return NULL;
    int64_t busy_ns = summary->process_spans_ns - rest_ns;
    uint64_t jobs = summary->time.rests + 1;
    return SENTENCE(report,
                    "The program sleeps for %s of the time, after %s, so shares are of its busy "
                    "time: %s, or %s for each of %s jobs.",
                    show_share(rest_ns, summary->process_spans_ns).text,
                    call_text(report, longest->site), show_time(busy_ns).text,
                    show_time(busy_ns / jobs).text, show_count(jobs).text);
}

const char *describe_leak(const struct report *report)
{
    EACH (finding, report->findings.list)
        if (strcmp(finding->rule, "leaked-objects") == 0)
            return finding->for_verdict;
    return NULL;
}

const char *describe_compilation(const struct report *report)
{
    const struct summary *summary = &report->summary;
    int64_t ns = summary->time.parts[TIME_COMPILATION];
    int64_t total_ns = summary->time.total - rest_left_out_ns(summary);
    const struct hot_line *line = hottest_of(summary, TIME_COMPILATION);
    if (!line || ns < total_ns / 2)
        return NULL;
    return SENTENCE(report, "Compilation takes %s, or %s of the whole run%s %s.",
                    show_time(ns).text, show_share(ns, total_ns).text,
                    line->ns < 0.95 * ns ? ", most at" : ", at", call_text(report, line->site));
}

static struct hot_line largest_line(const struct summary *summary)
{
    struct hot_line largest = {0};
    EACH (listed, summary->hot_lines) {
        struct hot_line line = *listed;
        if (rest_left_out_ns(summary)) {
            line.ns -= line.rest_ns;
            line.asleep_ns -= line.rest_ns;
        }
        if (!is_start_up_part(line.part) && line.part != TIME_PROFILER && line.ns > largest.ns)
            largest = line;
    }
    return largest;
}

/* Kernels may overlap, so their own times can add up to more than their part of the run. */
static int64_t top_kernel_ns(const struct summary *summary)
{
    double all_ns = 0;
    EACH (kernel, summary->kernels)
        all_ns += MAX(kernel->device_ns, 0);
    if (all_ns <= 0)
        return 0;
    double scale = MIN(1, summary->time.parts[TIME_KERNELS] / all_ns);
    return to_whole(scale * summary->kernels.items->device_ns);
}

static bool has_no_large_cost(const struct report *report)
{
    const struct summary *summary = &report->summary;
    int64_t ns = MAX(largest_line(summary).ns, top_kernel_ns(summary));
    return ns <= large_cost_share * working_ns(summary);
}

static const char *line_subject(const struct report *report, const struct hot_line *line)
{
    static const char *const subjects[TIME_PART_COUNT] = {
        [TIME_KERNELS] = "the device's work for",
        [TIME_TRANSFERS] = "the data moved by",
        [TIME_FIRST_USE] = "the first use of kernels and buffers (inferred) at",
        [TIME_UNTIMED] = "waiting for the device at",
        [TIME_LATENCY] = "latency at",
        [TIME_OPENCL_CALLS] = "the time inside",
        [TIME_HOST_CODE] = "the host's own code after",
    };
    bool is_sleep = line->asleep_ns > line->ns / 2;
    return SENTENCE(report, "%s %s", is_sleep ? "the host's sleep after" : subjects[line->part],
                    call_text(report, line->site));
}

static const char *describe_cost(const struct report *report, const char *subject, uint64_t count,
                                 int64_t ns)
{
    const struct summary *summary = &report->summary;
    int64_t of_ns = working_ns(summary);
    bool has_start_up = of_ns < 0.85 * (summary->time.total - rest_left_out_ns(summary));
    return SENTENCE(report, "%s largest cost is %s: %s%s, or %s of the %s.",
                    has_start_up ? "Start-up aside, the" : "The", subject, show_time(ns).text,
                    count > 1 ? SENTENCE(report, " (%s times %s)", show_count(count).text,
                                         show_time(ns / count).text)
                              : "",
                    show_share(ns, of_ns).text, rest_left_out_ns(summary) ? "busy time" : "run");
}

static const char *describe_largest(const struct report *report)
{
    const struct summary *summary = &report->summary;
    const struct model *model = report->model;
    if (has_no_large_cost(report))
        return SENTENCE(report,
                        "No transfer or wait wastes much time, and no line or kernel takes over "
                        "%.0f%% of the run.",
                        100 * large_cost_share);
    struct hot_line line = largest_line(summary);
    int64_t kernel_ns = top_kernel_ns(summary);
    /* One line may launch several kernels, and a kernel's name says more than its line. */
    bool is_kernel = kernel_ns >= line.ns || (line.part == TIME_KERNELS && kernel_ns > line.ns / 2);
    if (!is_kernel)
        return describe_cost(report, line_subject(report, &line), line.count, line.ns);
    const struct kernel_summary *kernel = summary->kernels.items;
    const struct site *site = &model->sites.items[call_at(model, kernel->slowest_call)->site];
    return describe_cost(report,
                         SENTENCE(report, "kernel %s, launched in %s",
                                  model->kernels.items[kernel->kernel].name,
                                  location_text(model->pool, &site->location)),
                         kernel->launches, kernel_ns);
}

/* In a short run, a saving may be a fair share and yet too small for a warning. */
static const char *describe_small_saving(const struct report *report)
{
    EACH (finding, report->findings.list) {
        if (finding->is_outdone ||
            finding->saving_ns < small_saving_share * report->findings.busy_span_ns ||
            finding->saving_ns <= 0)
            continue;
        const struct site *site = &report->model->sites.items[finding->site];
        return SENTENCE(report, " A small saving, %s%s, is to %s in %s%s.",
                        finding->is_upper_bound ? "up to " : "",
                        saving_text(report, finding->saving_ns), finding->remedy,
                        location_text(report->model->pool, &site->location),
                        finding->assumes ? "; see what that assumes" : "");
    }
    return "";
}

const char *describe_largest_cost(const struct report *report)
{
    return SENTENCE(report, "%s%s", describe_largest(report), describe_small_saving(report));
}
