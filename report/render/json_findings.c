/* The findings of the JSON report, with their edits and savings. */
#include "report/model/stream.h"
#include "report/render/json_tables.h"

static json_t *stack_json(const struct model *model, uint32_t site)
{
    json_t *list = json_array();
    struct stack stack = model->sites.items[site].place->stack;
    for (size_t i = 0; i < stack.count; i++)
        json_array_append_new(list, location_json(stack.frames[i]));
    return list;
}

static json_t *edits_json(const struct model *model, const struct finding *finding)
{
    json_t *list = json_array();
    EACH (edit, finding->edits)
        json_array_append_new(
            list, json_pack("{s:s, s:o, s:s, s:s, s:s?, s:o, s:b, s:b}", "function",
                            site_function(model, edit->site), "site", site_json(model, edit->site),
                            "action", action_name(edit->action), "text", edit->text, "source",
                            edit->source, "stack", stack_json(model, edit->site), "watched",
                            edit->is_watched, "inherited", edit->is_inherited));
    return list;
}

static json_t *finding_json(const struct report *report, const struct finding *finding)
{
    const struct model *model = report->model;
    json_t *others = json_array();
    for (size_t i = 0; i < finding->other_sites.count; i++)
        json_array_append_new(others, site_json(model, finding->other_sites.items[i]));
    json_t *json = json_pack(
        "{s:s, s:s, s:s, s:o, s:I, s:o, s:s, s:s}", "rule", finding->rule, "severity",
        severity_name(finding->severity), "function", site_function(model, finding->site), "site",
        site_json(model, finding->site), "count", WHOLE(finding->count), "saving_ns",
        time_json(finding->saving_ns), "message", finding->message, "advice", finding->advice);
    int64_t example_ns =
        finding->example == NO_CALL ? UNMEASURED : call_at(model, finding->example)->start;
    json_object_update_new(json,
                           json_pack("{s:s?, s:b, s:s?, s:s?, s:o, s:o}", "pattern",
                                     finding->pattern, "upper_bound", finding->is_upper_bound,
                                     "assumes", finding->assumes, "sequence", finding->sequence,
                                     "other_sites", others, "example_ns", time_json(example_ns)));
    json_object_update_new(
        json,
        json_pack("{s:s?, s:s?, s:o, s:o, s:s?, s:o, s:b}", "safety", safety_name(finding->safety),
                  "remedy", finding->remedy, "edits", edits_json(model, finding), "stack",
                  stack_json(model, finding->site), "settled_by", settling_command(report, finding),
                  "plan", finding->plan ? json_integer(finding->plan - 1) : json_null(), "outdone",
                  finding->is_outdone));
    json_object_update_new(
        json, json_pack("{s:s?, s:o}", "source", finding->source, "unexplained_ns",
                        time_json(finding->saving_ns > 0 ? finding->unexplained_ns : UNMEASURED)));
    struct occurrences each = occurrences_of(&report->summary, finding->site);
    json_object_set_new(json, "each",
                        each.name && finding->saving_ns > 0
                            ? json_pack("{s:s, s:I, s:I}", "name", each.name, "count",
                                        WHOLE(each.count), "saving_ns",
                                        WHOLE(finding->saving_ns / (int64_t)each.count))
                            : json_null());
    return json;
}

static json_t *machine_json(const struct report *report)
{
    const struct machine *machine = &report->findings.machine;
    json_t *sampled =
        json_pack("{s:f, s:f, s:I, s:I, s:o, s:I, s:I, s:I, s:I}", "load", machine->load,
                  "runnable_tasks", machine->runnable_tasks, "online_cpus",
                  WHOLE(machine->online_cpus), "allowed_cpus", WHOLE(machine->allowed_cpus),
                  "cpu_limit", machine->cpu_limit > 0 ? json_real(machine->cpu_limit) : json_null(),
                  "cpu_ns", WHOLE(machine->cpu_ns), "throttled_ns", WHOLE(machine->throttled_ns),
                  "waited_for_core_ns", WHOLE(machine->waited_for_core_ns), "involuntary_switches",
                  WHOLE(machine->involuntary_switches));
    json_t *json =
        json_pack("{s:b, s:s?, s:b, s:I, s:I}", "crowded", machine->crowding != NOT_CROWDED,
                  "message", describe_crowding(report), "device_is_cpu", machine->device_is_cpu,
                  "late_waits", WHOLE(machine->late_waits), "late_ns", WHOLE(machine->late_ns));
    const char *key;
    json_t *value;
    json_object_foreach (sampled, key, value)
        json_object_set(json, key, machine->samples ? value : json_null());
    json_decref(sampled);
    return json;
}

static json_t *findings_json(const struct report *report, enum finding_order order)
{
    const struct findings *findings = &report->findings;
    json_t *list = json_array();
    for (size_t i = 0; i < findings->list.count; i++) {
        size_t index = order == FINDINGS_BY_SAVING ? findings->by_saving[i] : i;
        json_array_append_new(list, finding_json(report, &findings->list.items[index]));
    }
    return list;
}

void add_json_findings(json_t *into, const struct report *report, enum finding_order order)
{
    const struct findings *findings = &report->findings;
    json_t *list = findings_json(report, order), *plans = json_array();
    EACH (plan, findings->plans)
        json_array_append_new(plans,
                              json_pack("{s:o, s:I}", "site", site_json(report->model, plan->site),
                                        "saving_ns", WHOLE(plan->saving_ns)));
    json_object_update_new(into,
                           json_pack("{s:o, s:o, s:I, s:I, s:I, s:I}", "findings", list, "plans",
                                     plans, "safe_saving_ns", WHOLE(findings->safe_saving_ns),
                                     "combined_saving_ns", WHOLE(findings->combined_saving_ns),
                                     "replayed_span_ns", WHOLE(findings->replayed_span_ns),
                                     "unprofiled_span_ns", WHOLE(findings->unprofiled_span_ns)));
    json_object_update_new(into, json_pack("{s:I, s:o}", "modelled_span_ns",
                                           WHOLE(findings->modelled_span_ns), "machine",
                                           machine_json(report)));
}
