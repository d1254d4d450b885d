#include "report/rules/crowding.h"

#include "report/model/lags.h"

#include <CL/cl.h>

struct crowding {
    const struct model *model;
    uint64_t waits, prompt_waits, late_waits, late_calibrated_waits;
    int64_t late_ns;
};

/* How long a tiny command and its wait take on this device, when the machine is idle. */
static int64_t idle_round_trip_ns(const struct model *model, const struct call *call)
{
    const struct call *command = awaited_command(model, call);
    const struct device_calibration *calibration = call_device(model, command)->calibration;
    return calibration ? calibration->profiled[tiny_kind(command)].waited_ns : IDLE_ROUND_TRIP_NS;
}

static void see(void *state, const struct call *call)
{
    struct crowding *crowding = state;
    const struct model *model = crowding->model;
    if (!(call->flags & CALL_WAITS))
        return;
    const struct call *command = awaited_command(model, call);
    if (!is_timed_command(command) || !is_routine(command) || command->device_end < call->start)
        return;
    /* Some drivers start nothing before the wait begins. */
    int64_t ns = MAX(command->device_start - MAX(ready_at(command), call->start), 0) +
                 (call->end - command->device_end);
    crowding->waits++;
    crowding->prompt_waits += ns < LEAST_LATE_NS;
    if (ns < LEAST_LATE_NS || ns < LATE_FACTOR * idle_round_trip_ns(model, call))
        return;
    crowding->late_waits++;
    crowding->late_calibrated_waits += call_device(model, command)->calibration != NULL;
    crowding->late_ns += ns;
}

void begin_crowding(struct search *search)
{
    search->crowding = SEARCH_ARRAY(search, struct crowding, 1);
    search->crowding->model = search->model;
    add_visitor(search, (struct visitor){see, search->crowding,
                                         .roles = TRANSFER_ROLES | ROLE_BIT(CLTAP_ROLE_FINISH) |
                                                  ROLE_BIT(CLTAP_ROLE_WAIT)});
}

static void add_samples(struct machine *machine, const struct process *process)
{
    const struct cltap_machine *first = &process->machines.items->record;
    const struct cltap_machine *last = &process->machines.items[process->machines.count - 1].record;
    EACH (sample, process->machines) {
        machine->samples++;
        machine->runnable_tasks +=
            (sample->record.runnable_tasks - machine->runnable_tasks) / machine->samples;
        machine->load = MAX(machine->load, sample->record.load_thousandths / 1000.0);
    }
    machine->waited_for_core_ns += clamp(process->runnable_ns, 0, MAX_TIME_NS >> 12);
    machine->online_cpus = MAX(machine->online_cpus, last->online_cpus);
    machine->allowed_cpus = MAX(machine->allowed_cpus, last->allowed_cpus);
    machine->cpu_limit = MAX(machine->cpu_limit, last->quota_thousandths / 1000.0);
    machine->cpu_ns += clamp(last->cpu_ns - first->cpu_ns, 0, MAX_TIME_NS >> 12);
    machine->involuntary_switches +=
        clamp(last->involuntary_switches - first->involuntary_switches, 0, UINT32_MAX);
    /* Processes of one cgroup share its count. */
    machine->throttled_ns =
        MAX(machine->throttled_ns, clamp(last->throttled_ns - first->throttled_ns, 0, MAX_TIME_NS));
}

static enum crowding_sign find_shortage(const struct machine *machine, int64_t wall_ns)
{
    if (!machine->samples)
        return NOT_CROWDED;
    if (machine->throttled_ns >= LEAST_CROWDED_SHARE * wall_ns)
        return CROWDED_BY_LIMIT;
    /* A program that fills its cores itself has runnable threads, and is no victim. */
    bool got_its_cores = machine->cpu_ns >= OWN_CORES_SHARE * machine->allowed_cpus * wall_ns;
    double tasks_per_cpu = (machine->runnable_tasks - 1) / MAX(machine->online_cpus, 1);
    if (tasks_per_cpu > (got_its_cores ? HEAVY_TASKS_PER_CPU : 1))
        return CROWDED_BY_TASKS;
    return !got_its_cores && machine->waited_for_core_ns >= LEAST_QUEUED_SHARE * wall_ns
               ? CROWDED_ON_ITS_CORES
               : NOT_CROWDED;
}

void judge_crowding(struct search *search)
{
    const struct crowding *crowding = search->crowding;
    struct machine *machine = &search->findings->machine;
    uint64_t on_cpu = 0;
    EACH (process, search->model->processes)
        if (process->machines.count)
            add_samples(machine, process);
    EACH (device, search->model->devices)
        on_cpu += device->type & CL_DEVICE_TYPE_CPU ? device->commands : 0;
    machine->device_is_cpu = on_cpu > search->model->total.commands / 2;
    machine->late_waits = crowding->late_waits;
    machine->late_ns = crowding->late_ns;
    bool shows = crowding->late_waits >= LEAST_IN_LOOP &&
                 crowding->late_ns >= LEAST_CROWDED_SHARE * search->summary->span_ns;
    /* Where no wait at all is prompt, the device may simply be far away. */
    if ((shows && crowding->prompt_waits) || machine->device_is_cpu)
        machine->crowding = find_shortage(machine, MAX(search->summary->wall_ns, 1));
    if (!machine->crowding && shows && crowding->late_calibrated_waits >= LEAST_LATE_WAITS &&
        crowding->late_calibrated_waits >= LEAST_LATE_SHARE * crowding->waits)
        machine->crowding = CROWDED_BY_LATENCY;
}

static void calm(struct changing *changing, const struct call *call, struct step *step)
{
    const struct model *model = changing->model;
    const struct machine *machine = changing->details;
    /* A CPU device has no core to spare for the host's work to overlap on. */
    if (machine->device_is_cpu)
        step->gap_ns = 0;
    else if (call->flags & CALL_HAS_PAUSE)
        step->gap_ns -= clamp(model->pauses[call_index(model, call)].runnable_ns, 0, step->gap_ns);
    if (!is_command(call) && !(call->flags & CALL_WAITS))
        return;
    int64_t most_ns = idle_round_trip_ns(model, call) / 2;
    step->issue_ns = MIN(step->issue_ns, most_ns);
    step->follow_ns = MIN(step->follow_ns, most_ns);
    step->wake_ns = MIN(step->wake_ns, most_ns);
    /* A GPU's driver stages a large transfer outside its stamps, and that time is the transfer's.
     */
    if (is_routine(call) || (machine->device_is_cpu && !is_first_use(call))) {
        step->host_ns = MIN(step->host_ns, most_ns);
        step->delay_ns = MIN(step->delay_ns, 0);
        step->late_ns = MIN(step->late_ns, 0);
    }
}

struct changes calming_changes(const struct search *search)
{
    struct changes changes = {0};
    const struct machine *machine = &search->findings->machine;
    for (size_t site = 0; machine->crowding && site < search->model->sites.count; site++)
        *APPEND(changes) = (struct change){site, site, calm, machine};
    return changes;
}
