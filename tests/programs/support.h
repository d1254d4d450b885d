/* What the test programs share: a device, memory, a kernel of chosen length, and their output. */
#ifndef TESTS_PROGRAMS_SUPPORT_H
#define TESTS_PROGRAMS_SUPPORT_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* Kernels are a few long chains of arithmetic, which take about as long on a CPU as on a GPU. */
enum { CHAINS = 8, ROUNDS_PER_MICROSECOND = 150, STATE_SIZE = CHAINS * sizeof(cl_uint) };
#define STIR_SOURCE                                                                                \
    "uint stir(uint x, uint rounds) {\n"                                                           \
    "    while (rounds--) { x = x * 1664525u + 1013904223u; x ^= x >> 13; }\n"                     \
    "    return x;\n"                                                                              \
    "}\n"

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_mem state; /* a word for each chain; ends up in the checksum */

#define CHECK(status) check_status(status, __FILE__, __LINE__)
void check_status(cl_int status, const char *file, int line);

/* Whether the one argument is `fixed` rather than `slow`. */
bool wants_fixed(int argc, char **argv);

/* Takes the first GPU, or else the first device, prints its name, and makes `context`. */
void open_device(void);
void start_span(void);
/* Prints the checksum and span_ns, releases all that these helpers made, and returns 0. */
int end_span(void);

/* What most programs use instead of those three: begin also makes `queue`, `state` and LAUNCH's
 * kernel. `source` holds further kernels, which may call stir, or is NULL.
 */
void begin(const char *source);
int end(void);

cl_command_queue new_queue(cl_command_queue_properties properties);
cl_kernel new_kernel(const char *name);
cl_mem new_buffer(cl_mem_flags flags, size_t size); /* zeroed by a command on `queue` */

/* Both are aligned to a page, and hold noise that is the same in every run. */
cl_uint *pageable_memory(size_t size);
cl_uint *pinned_memory(size_t size);

#define SET_ARGUMENT(kernel, index, type, value)                                                   \
    CHECK(clSetKernelArg(kernel, index, sizeof(type), &(type){value}))

/* A launch that folds samples of `input` into the first words of `output`. */
struct work {
    unsigned microseconds;
    cl_mem input; /* optional */
    size_t input_size;
    cl_mem output;          /* `state` if NULL */
    cl_command_queue queue; /* `queue` if NULL */
    cl_event after;         /* optional */
    cl_event *done;         /* optional */
};
void launch(struct work work);
#define LAUNCH(...) launch((struct work){.microseconds = __VA_ARGS__})
void launch_chains(cl_kernel kernel);

int64_t now_ns(void);
void work_on_host(unsigned microseconds);
void add_to_checksum(const void *data, size_t size);

#endif
