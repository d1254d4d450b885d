#include "tests/programs/support.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PLATFORMS = 16, MAX_OWNED = 64, PAGE = 4096, SAMPLES = 64 };

static const char work_source[] = STIR_SOURCE
    "kernel void work(global const uint *input, uint stride, global uint *output, uint rounds) {\n"
    "    uint chain = get_global_id(0), x = output[chain];\n"
    "    if (stride)\n"
    "        for (uint i = 0; i < 8; i++) x = x * 31 + input[(chain * 8 + i) * stride];\n"
    "    output[chain] = stir(x, rounds);\n"
    "}\n";

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_mem state;

static cl_program program;
static cl_kernel work_kernel;
static int64_t span_start;
static uint32_t checksum;

static struct owned {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffer;
    void *memory;
} owned[MAX_OWNED];
static size_t owned_count;

void check_status(cl_int status, const char *file, int line)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "%s:%d: OpenCL error %d\n", file, line, status);
    exit(1);
}

bool wants_fixed(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "slow") == 0 || strcmp(argv[1], "fixed") == 0))
        return strcmp(argv[1], "fixed") == 0;
    fprintf(stderr, "Usage: %s slow|fixed\n", argv[0]);
    exit(2);
}

static bool find_device(cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        cl_device_type found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            CHECK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof found, &found, NULL));
        if (found & type)
            return true;
    }
    return false;
}

void open_device(void)
{
    if (!find_device(CL_DEVICE_TYPE_GPU) && !find_device(CL_DEVICE_TYPE_ALL)) {
        fputs("No OpenCL device. Install a driver, such as pocl-opencl-icd.\n", stderr);
        exit(1);
    }
    char name[1024];
    cl_bool shared;
    cl_int status;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shared, &shared, NULL));
    printf("device=%s\nmemory=%s\n", name, shared ? "shared" : "discrete");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
}

static void own(struct owned thing)
{
    CHECK(owned_count < MAX_OWNED ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    owned[owned_count++] = thing;
}

static void release_all(void)
{
    while (owned_count) {
        struct owned thing = owned[--owned_count];
        if (thing.queue)
            CHECK(clReleaseCommandQueue(thing.queue));
        if (thing.kernel)
            CHECK(clReleaseKernel(thing.kernel));
        if (thing.buffer)
            CHECK(clReleaseMemObject(thing.buffer));
        free(thing.memory);
    }
    if (program)
        CHECK(clReleaseProgram(program));
    CHECK(clReleaseContext(context));
}

void start_span(void)
{
    span_start = now_ns();
}

int end_span(void)
{
    printf("checksum=%08" PRIx32 "\nspan_ns=%" PRId64 "\n", checksum, now_ns() - span_start);
    release_all();
    return 0;
}

void begin(const char *source)
{
    cl_int status;
    open_device();
    queue = new_queue(0);
    const char *sources[] = {work_source, source};
    program = clCreateProgramWithSource(context, source ? 2 : 1, sources, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    work_kernel = new_kernel("work");
    start_span();
    state = new_buffer(CL_MEM_READ_WRITE, STATE_SIZE);
}

int end(void)
{
    cl_uint words[CHAINS];
    CHECK(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL));
    add_to_checksum(words, sizeof words);
    return end_span();
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_int status;
    cl_command_queue made = clCreateCommandQueue(context, device, properties, &status);
    CHECK(status);
    own((struct owned){.queue = made});
    return made;
}

cl_kernel new_kernel(const char *name)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CHECK(status);
    own((struct owned){.kernel = kernel});
    return kernel;
}

static cl_mem owned_buffer(cl_mem_flags flags, size_t size)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, flags, size, NULL, &status);
    CHECK(status);
    own((struct owned){.buffer = buffer});
    return buffer;
}

cl_mem new_buffer(cl_mem_flags flags, size_t size)
{
    cl_mem buffer = owned_buffer(flags, size);
    static const cl_uint zero;
    CHECK(clEnqueueFillBuffer(queue, buffer, &zero, sizeof zero, 0, size, 0, NULL, NULL));
    return buffer;
}

static cl_uint *with_noise(cl_uint *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = (cl_uint)i * 2654435761U + 1;
    return words;
}

cl_uint *pageable_memory(size_t size)
{
    void *memory = NULL;
    if (posix_memalign(&memory, PAGE, size) != 0)
        abort();
    own((struct owned){.memory = memory});
    return with_noise(memory, size);
}

cl_uint *pinned_memory(size_t size)
{
    cl_int status;
    cl_mem buffer = owned_buffer(CL_MEM_ALLOC_HOST_PTR, size);
    void *memory = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                      size, 0, NULL, NULL, &status);
    CHECK(status);
    return with_noise(memory, size);
}

void launch(struct work work)
{
    static pthread_mutex_t arguments = PTHREAD_MUTEX_INITIALIZER;
    const size_t chains = CHAINS;
    pthread_mutex_lock(&arguments);
    SET_ARGUMENT(work_kernel, 0, cl_mem, work.input);
    SET_ARGUMENT(work_kernel, 1, cl_uint, work.input_size / sizeof(cl_uint) / SAMPLES);
    SET_ARGUMENT(work_kernel, 2, cl_mem, work.output ? work.output : state);
    SET_ARGUMENT(work_kernel, 3, cl_uint, work.microseconds * ROUNDS_PER_MICROSECOND);
    CHECK(clEnqueueNDRangeKernel(work.queue ? work.queue : queue, work_kernel, 1, NULL, &chains,
                                 &chains, work.after != NULL, work.after ? &work.after : NULL,
                                 work.done));
    pthread_mutex_unlock(&arguments);
}

void launch_chains(cl_kernel kernel)
{
    const size_t chains = CHAINS;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &chains, &chains, 0, NULL, NULL));
}

int64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

void work_on_host(unsigned microseconds)
{
    for (int64_t done = now_ns() + microseconds * INT64_C(1000); now_ns() < done;)
        continue;
}

void add_to_checksum(const void *data, size_t size)
{
    for (const unsigned char *byte = data; size--; byte++)
        checksum = checksum * 31 + *byte;
}
