/* Runs random programs that are full of hazards, and prints the checksum of each, and any race that
 * an edit has made possible.
 *
 *   hazards [--seeds COUNT] [--rounds COUNT] [--late] [--list] SEED [LINE:ACTION]...
 *
 * LINE:ACTION edits the step on that line of steps.c. The action is one of a report's, except that
 * a move is given as "first" or "last": the round in which the step stays.
 *
 * --late is for the applier's tests. Transfers that need not block are made from two functions,
 * which a plan can name, and twin threads share their queues. --list prints the steps.
 */
#include "tests/hazards/actor.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KERNEL_MICROSECONDS = 300 };

/* It is slow before it reads or writes, so that whatever does not wait for it comes first. */
static const char *source = STIR_SOURCE
    "kernel void mix_in(global const uint *from, global uint *to, uint count, uint rounds) {\n"
    "    uint salt = stir(count, rounds);\n"
    "    for (uint i = salt == 0; i < count; i++) to[i] = to[i] * 3 + from[i] + salt;\n"
    "}\n";

static cl_program program;
static long rounds = 3;
static bool has_shared_memory, has_fine_svm, has_unordered_queues;

static void open_program(void)
{
    cl_int status;
    cl_bool is_unified = CL_FALSE;
    cl_device_svm_capabilities svm = 0;
    cl_command_queue_properties queues = 0;
    open_device();
    clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, NULL);
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
    clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof queues, &queues, NULL);
    has_shared_memory = is_unified;
    has_fine_svm = svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    has_unordered_queues = queues & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
}

static void make_data(struct actor *actor)
{
    cl_int status;
    for (int data = HOST_POINTER; data < DATA_COUNT; data++) {
        cl_uint *array = actor->arrays[data] =
            data == FINE_SVM && has_fine_svm
                ? clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0)
                : aligned_alloc(BYTES, BYTES);
        for (cl_uint i = 0; i < WORDS; i++)
            array[i] = (i + 1) * 2654435761U + data;
    }
    for (int data = BUFFER_A; data <= HOST_POINTER; data++) {
        cl_mem_flags flags = (data == HOST_POINTER ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR) |
                             (data == TABLE ? CL_MEM_READ_ONLY : 0);
        actor->buffers[data] =
            data == PART_OF_A
                ? clCreateSubBuffer(actor->buffers[BUFFER_A], 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, BYTES / 2}, &status)
                : clCreateBuffer(context, flags, BYTES, actor->arrays[HOST_POINTER], &status);
        CHECK(status);
    }
}

static void set_up(struct actor *actor)
{
    cl_int status;
    for (int i = 0; i < QUEUES; i++) {
        if (actor->queues[i])
            continue;
        cl_command_queue_properties properties = CL_QUEUE_PROFILING_ENABLE;
        if (i == UNORDERED_QUEUE && has_unordered_queues)
            properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        actor->queues[i] = clCreateCommandQueue(context, device, properties, &status);
        CHECK(status);
    }
    actor->kernel = clCreateKernel(program, "mix_in", &status);
    CHECK(status);
    SET_ARGUMENT(actor->kernel, 3, cl_uint, KERNEL_MICROSECONDS * ROUNDS_PER_MICROSECOND);
    make_data(actor);
}

/* Edits may have taken the script's own last waits away. */
static void tear_down(struct actor *actor)
{
    cl_uint words[WORDS];
    for (int i = 0; i < QUEUES; i++)
        CHECK(clFinish(actor->queues[i]));
    for (int data = HOST_POINTER; data >= BUFFER_A; data--) {
        if (data != PART_OF_A) {
            CHECK(clEnqueueReadBuffer(actor->queues[0], actor->buffers[data], CL_TRUE, 0, BYTES,
                                      words, 0, NULL, NULL));
            see(actor, words, BYTES);
        }
        CHECK(clReleaseMemObject(actor->buffers[data]));
    }
    for (int i = 0; i < QUEUES; i++)
        CHECK(clReleaseCommandQueue(actor->queues[i]));
    CHECK(clReleaseKernel(actor->kernel));
    for (int data = HOST_POINTER; data < DATA_COUNT; data++) {
        see(actor, actor->arrays[data], BYTES);
        if (data == FINE_SVM && has_fine_svm)
            clSVMFree(context, actor->arrays[data]);
        else
            free(actor->arrays[data]);
    }
}

static void *run_step_on_thread(void *actor)
{
    run_step(actor);
    return NULL;
}

static void run_round(struct actor *actor)
{
    for (actor->at = 0; actor->at < actor->script->count; actor->at++) {
        pthread_t thread;
        if (actor->script->steps[actor->at].is_on_other_thread) {
            CHECK(pthread_create(&thread, NULL, run_step_on_thread, actor));
            CHECK(pthread_join(thread, NULL));
        } else {
            run_step(actor);
        }
    }
    for (int i = 0; i < actor->script->count; i++) {
        if (actor->events[i])
            CHECK(clReleaseEvent(actor->events[i]));
        if (actor->latches[i].event) {
            CHECK(pthread_join(actor->latches[i].thread, NULL));
            CHECK(clReleaseEvent(actor->latches[i].event));
        }
        actor->events[i] = actor->latches[i].event = NULL;
    }
}

static void *act(void *data)
{
    struct actor *actor = data;
    for (long round = 0; round < rounds; round++) {
        actor->is_first_round = round == 0;
        actor->is_last_round = round == rounds - 1;
        run_round(actor);
    }
    tear_down(actor);
    return NULL;
}

static uint32_t run_script(const struct script *script)
{
    struct actor first = {.script = script}, twin = {.script = script};
    pthread_t thread;
    bool has_twin = script->has_twin;
    set_up(&first);
    for (int i = 0; has_twin && shares_late_sites && i < QUEUES; i++)
        CHECK(clRetainCommandQueue(twin.queues[i] = first.queues[i]));
    if (has_twin) {
        set_up(&twin);
        CHECK(pthread_create(&thread, NULL, act, &twin));
    }
    act(&first);
    if (has_twin)
        CHECK(pthread_join(thread, NULL));
    return first.checksum + 3 * twin.checksum;
}

static void edit(struct script *script, const char *text)
{
    char *action;
    int index = step_on_line(strtol(text, &action, 10));
    if (strcmp(action, ":keep") == 0)
        return;
    if (index != NO_STEP && strcmp(action, ":unblock") == 0) {
        script->steps[index].blocks = false;
    } else if (index != NO_STEP && strcmp(action, ":remove") == 0) {
        script->steps[index].is_removed = true;
    } else if (index != NO_STEP && strcmp(action, ":first") == 0) {
        script->steps[index].is_removed = script->steps[index].stays_first = true;
    } else if (index != NO_STEP && strcmp(action, ":last") == 0) {
        script->steps[index].is_removed = script->steps[index].stays_last = true;
    } else if (index != NO_STEP && strcmp(action, ":merge") == 0) {
        script->steps[index].is_merged = true;
    } else {
        fprintf(stderr, "Cannot make the edit %s\n", text);
        exit(2);
    }
}

static void list(const struct script *script)
{
    static const char *const verbs[] = {
        "write",  "write rows", "read", "copy",     "fill",  "launch",  "map",   "mark",   "latch",
        "finish", "wait",       "poll", "callback", "query", "mistake", "renew", "refill", "use"};
    for (int line = 0, index = NO_STEP; index < script->count - 1; line++) {
        if ((index = step_on_line(line)) == NO_STEP)
            continue;
        const struct step *step = &script->steps[index];
        printf("line %d, step %d: %s%s, queue %d, data %d to %d, after step %d\n", line, index,
               step->blocks ? "blocking " : "", verbs[step->verb], step->queue, step->from,
               step->to, step->after);
    }
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"seeds", required_argument, NULL, 's'},
                                            {"rounds", required_argument, NULL, 'r'},
                                            {"late", no_argument, NULL, 'l'},
                                            {"list", no_argument, NULL, 'p'},
                                            {0}};
    long seeds = 1;
    bool lists = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 's' || option == 'r')
            *(option == 's' ? &seeds : &rounds) = strtol(optarg, NULL, 10);
        else if (option == 'l' || option == 'p')
            *(option == 'l' ? &shares_late_sites : &lists) = true;
        else
            return 2;
    }
    if (optind == argc) {
        fputs("Usage: hazards [OPTION]... SEED [LINE:ACTION]...\n", stderr);
        return 2;
    }
    open_program();
    for (long seed = strtol(argv[optind], NULL, 10); seeds--; seed++) {
        struct script script =
            make_script(seed, has_shared_memory, has_fine_svm, shares_late_sites);
        for (int i = optind + 1; i < argc; i++)
            edit(&script, argv[i]);
        if (lists)
            list(&script);
        int racing = find_race(&script);
        if (racing != NO_STEP)
            printf("race at step %d\n", racing);
        printf("seed=%ld checksum=%08" PRIx32 "\n", seed, run_script(&script));
    }
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseContext(context));
    return 0;
}
