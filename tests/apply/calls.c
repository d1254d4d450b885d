/* Makes the calls that its arguments name, in order, for the applier's tests. NAME*N repeats one,
 * and NAME:A:B gives it numbers. It prints each error that it is given, and what "show" reads.
 */
#include "tests/programs/support.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 1 << 20, LARGE = 80 << 20 };

static const char *sources[] = {
    "// printf\n kernel void quiet(global const uint *a, global uint *b) { b[0] += a[0]; }",
    "kernel void loud(global uint *a, global uint *b) { printf(\"printed \"); }"};

static cl_command_queue queues[3];
static cl_kernel kernels[2];
static cl_program programs[2];
static cl_mem input, output, shared, temporary;
static cl_event event, user_event;
static cl_uint *bytes, result;
static size_t a, b;

static void report(cl_int status)
{
    if (status != CL_SUCCESS)
        printf("error%d ", status);
}

static cl_mem create(cl_mem_flags flags, size_t size, void *contents)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, flags, size, contents, &status);
    report(status);
    return buffer;
}

static cl_event *new_event(void)
{
    if (event)
        clReleaseEvent(event);
    return &event;
}

static void run_kernel(cl_kernel kernel, cl_mem from, cl_mem to)
{
    SET_ARGUMENT(kernel, 0, cl_mem, from);
    SET_ARGUMENT(kernel, 1, cl_mem, to);
    report(clEnqueueNDRangeKernel(queues[a], kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
                                  new_event()));
}

static void write_to(cl_mem buffer, cl_bool blocks, cl_event *made)
{
    report(clEnqueueWriteBuffer(queues[0], buffer, blocks, a, b ? b : 4, bytes, 0, NULL, made));
}

static void show(cl_mem buffer)
{
    cl_uint word = 0;
    report(clEnqueueReadBuffer(queues[0], buffer, CL_TRUE, a, sizeof word, &word, 0, NULL, NULL));
    printf("=%u ", word);
}

static void on_end(cl_event ended, cl_int status, void *data)
{
    (void)ended, (void)status, (void)data;
}

static void on_free(cl_mem freed, void *data)
{
    (void)freed, (void)data;
}

static void fork_and_exit(void)
{
    fflush(stdout);
    if (fork() == 0)
        exit(0);
    wait(NULL);
}

static sigjmp_buf escape;

static void jump(int number)
{
    siglongjmp(escape, number);
}

/* The applier faults as it copies the bytes, with its lock held. */
static void write_and_jump(void)
{
    signal(SIGSEGV, jump);
    if (!sigsetjmp(escape, 1))
        clEnqueueWriteBuffer(queues[0], input, CL_TRUE, a, 4,
                             mmap(NULL, 4, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0, NULL,
                             NULL);
}

static void *finish_first_queue(void *nothing)
{
    report(clFinish(queues[0]));
    return nothing;
}

static void finish_on_thread(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, finish_first_queue, NULL));
    CHECK(pthread_join(thread, NULL));
}

static void show_options(void)
{
    char options[100] = "";
    report(clGetProgramBuildInfo(programs[0], device, CL_PROGRAM_BUILD_OPTIONS, sizeof options,
                                 options, NULL));
    printf("[%s] ", options);
}

static void rebuild_from_binaries(void)
{
    for (int i = 0; i < 2; i++) {
        size_t size;
        cl_int status;
        CHECK(clGetProgramInfo(programs[i], CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        unsigned char *binary = malloc(size);
        CHECK(clGetProgramInfo(programs[i], CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
        programs[i] = clCreateProgramWithBinary(context, 1, &device, &size,
                                                (const unsigned char **)&binary, NULL, &status);
        CHECK(clBuildProgram(programs[i], 1, &device, NULL, NULL, NULL));
        CHECK(clCreateKernelsInProgram(programs[i], 1, &kernels[i], NULL));
        free(binary);
    }
}

/* The source is the quiet one, so only the options show that it may print. */
static void rebuild_with(const char *options)
{
    programs[0] = clCreateProgramWithSource(context, 1, &sources[0], NULL, NULL);
    CHECK(clBuildProgram(programs[0], 1, &device, options, NULL, NULL));
    CHECK(clCreateKernelsInProgram(programs[0], 1, &kernels[0], NULL));
}

static void *get_extension(const char *name)
{
    cl_platform_id platform;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    void *address = clGetExtensionFunctionAddressForPlatform(platform, name);
    CHECK(!address);
    return address;
}

/* Frees device memory in one of four ways, then reads into host memory at the same address. */
static void read_into_freed(void)
{
    void *source = clSVMAlloc(context, 0, SIZE, 0), *freed = clSVMAlloc(context, 0, LARGE, 0);
    if (a == 0) {
        clSVMFree(context, freed);
    } else if (a == 1) {
        report(clEnqueueSVMFree(queues[0], 1, &freed, NULL, NULL, 0, NULL, NULL));
        report(clFinish(queues[0]));
    } else {
        cl_int (*free_usm)(cl_context, void *) =
            get_extension(a == 2 ? "clMemFreeINTEL" : "clMemBlockingFreeINTEL");
        report(free_usm(context, freed));
    }
    void *host = aligned_alloc(4096, LARGE);
    report(clEnqueueSVMMemcpy(queues[0], CL_TRUE, host, source, 4, 0, NULL, NULL));
    free(host);
}

#define ON(word, action)                                                                           \
    if (strcmp(name, word) == 0) {                                                                 \
        action;                                                                                    \
        return;                                                                                    \
    }

static void make_call(const char *name)
{
    cl_int stage;
    ON("launch", run_kernel(kernels[0], input, output));
    ON("launch-into-input", run_kernel(kernels[0], output, input));
    ON("launch-shared", run_kernel(kernels[0], input, shared));
    ON("launch-temporary", run_kernel(kernels[0], input, temporary));
    ON("launch-loud", run_kernel(kernels[1], input, output));
    ON("finish", report(clFinish(queues[a])));
    ON("finish-on-thread", finish_on_thread());
    ON("wait", report(clWaitForEvents(1, &event)));
    ON("poll", report(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, &stage, NULL)));
    ON("stamps", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    ON("write", write_to(input, CL_TRUE, NULL));
    ON("write-async", write_to(input, CL_FALSE, NULL));
    ON("write-event", write_to(input, CL_TRUE, new_event()));
    ON("write-temporary", write_to(temporary, CL_TRUE, NULL));
    ON("refill", bytes[0]++);
    ON("read", report(clEnqueueReadBuffer(queues[0], input, CL_TRUE, 0, 4, &result, 0, 0, 0)));
    ON("read-async", report(clEnqueueReadBuffer(queues[0], output, 0, 0, 4, bytes, 0, 0, 0)));
    ON("read-later", report(clEnqueueReadBuffer(queues[0], input, 0, 0, 4, &result, 0, 0, 0)));
    ON("read-into-freed", read_into_freed());
    ON("write-and-jump", write_and_jump());
    ON("result", printf("=%u ", result));
    ON("show", show(input));
    ON("show-temporary", show(temporary));
    ON("create", temporary = create(0, a ? a : SIZE, NULL));
    ON("create-large", temporary = create(0, LARGE, NULL));
    ON("create-copy", temporary = create(CL_MEM_COPY_HOST_PTR, SIZE, bytes));
    ON("release", report(clReleaseMemObject(temporary)));
    ON("release-queue", report(clReleaseCommandQueue(queues[a])));
    ON("user-event", user_event = clCreateUserEvent(context, NULL));
    ON("set-user-event", report(clSetUserEventStatus(user_event, CL_COMPLETE)));
    ON("callback", report(clSetEventCallback(event, CL_COMPLETE, on_end, NULL)));
    ON("destructor", report(clSetMemObjectDestructorCallback(temporary, on_free, NULL)));
    ON("known-extension", get_extension("clHostMemAllocINTEL"));
    ON("unknown-extension", get_extension("clCreateCommandBufferKHR"));
    ON("from-binaries", rebuild_from_binaries());
    ON("build-with-printf", rebuild_with("-DLOG=printf"));
    ON("build-with-header", rebuild_with("-include log.h"));
    ON("options", show_options());
    ON("fork", fork_and_exit());
    ON("say", printf("| "));
    fprintf(stderr, "No call is named %s\n", name);
    exit(2);
}

static void set_up(void)
{
    cl_int status;
    open_device();
    for (int i = 0; i < 3; i++) {
        queues[i] = clCreateCommandQueue(
            context, device, i == 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, &status);
        CHECK(status);
    }
    for (int i = 0; i < 2; i++) {
        programs[i] = clCreateProgramWithSource(context, 1, &sources[i], NULL, &status);
        CHECK(clBuildProgram(programs[i], 1, &device, "-DOWN", NULL, NULL));
        CHECK(clCreateKernelsInProgram(programs[i], 1, &kernels[i], NULL));
    }
    bytes = calloc(1, LARGE);
    input = create(CL_MEM_COPY_HOST_PTR, SIZE, bytes);
    output = create(CL_MEM_COPY_HOST_PTR, SIZE, bytes);
    shared = create(CL_MEM_USE_HOST_PTR, SIZE, bytes + SIZE);
    bytes[0] = 7;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    set_up();
    printf("calls: ");
    for (int i = 1; i < argc; i++) {
        char *rest = argv[i] + strcspn(argv[i], ":*"), mark = *rest;
        *rest = '\0';
        a = mark == ':' ? strtoul(rest + 1, &rest, 10) : 0;
        b = mark == ':' && *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0;
        for (long count = mark == '*' ? strtol(rest + 1, NULL, 10) : 1; count > 0; count--)
            make_call(argv[i]);
    }
    return 0;
}
