#include "interpose/apply/programs.h"

#include "interpose/apply/sites.h"
#include "interpose/base/table.h"

#define ARGUMENT_OPTION " -cl-kernel-arg-info"

/* Kept until the handle is used again, since a kernel can give a released program's handle back. */
struct program {
    struct table_entry entry;
    bool may_print, is_from_source;
    bool has_added_option;
};

static struct table programs;

static struct program *program_of(cl_program handle)
{
    return table_find(&programs, (uintptr_t)handle);
}

void program_forget(cl_program handle)
{
    free(table_remove(&programs, (uintptr_t)handle));
}

bool program_may_print(cl_program handle)
{
    const struct program *program = program_of(handle);
    return !program || program->may_print;
}

static cl_program add(cl_program handle, bool may_print, bool is_from_source)
{
    struct program *program = handle ? malloc(sizeof *program) : NULL;
    if (program) {
        *program = (struct program){{.key = (uintptr_t)handle}, may_print, is_from_source, false};
        free(table_put(&programs, &program->entry));
    }
    return handle;
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool starts_with(const char *text, const char *end, const char *word)
{
    return (size_t)(end - text) >= strlen(word) && memcmp(text, word, strlen(word)) == 0;
}

/* A printf that is commented out is common, and does not count. A header may hide one. */
static bool source_may_print(const char *text, const char *end)
{
    while (text < end) {
        const char *next = text + 1;
        if (starts_with(text, end, "//")) {
            next = memchr(text, '\n', end - text);
        } else if (starts_with(text, end, "/*")) {
            next = memmem(text + 2, end - text - 2, "*/", 2);
            next = next ? next + 2 : NULL;
        } else if (is_in_name(*text)) {
            while (next < end && is_in_name(*next))
                next++;
            if (starts_with(text, next, "printf") ||
                (next == text + strlen("include") && starts_with(text, next, "include")))
                return true;
        }
        text = next ? next : end;
    }
    return false;
}

cl_program tap_clCreateProgramWithSource(struct call *call, cl_context context, cl_uint count,
                                         const char **texts, const size_t *sizes, cl_int *status)
{
    cl_program program = pass_clCreateProgramWithSource(call, context, count, texts, sizes, status);
    bool may_print = false;
    for (cl_uint i = 0; program && i < count; i++)
        may_print |= source_may_print(texts[i],
                                      texts[i] + (sizes && sizes[i] ? sizes[i] : strlen(texts[i])));
    return add(program, may_print, true);
}

/* Binaries name what they call, as PTX and ELF do; SPIR-V and LLVM's bitcode may not. */
static bool binary_may_print(const unsigned char *bytes, size_t size)
{
    /* PoCL's always name a printf buffer, but hold the formatter only if they use it. */
    if (size >= sizeof "poclbin" && memcmp(bytes, "poclbin", sizeof "poclbin") == 0)
        return memmem(bytes, size, "printf_format", strlen("printf_format"));
    bool shows_names = memmem(bytes, size, "\177ELF", 4) || memmem(bytes, size, ".entry", 6);
    return !shows_names || memmem(bytes, size, "printf", 6);
}

cl_program tap_clCreateProgramWithBinary(struct call *call, cl_context context, cl_uint count,
                                         const cl_device_id *devices, const size_t *sizes,
                                         const unsigned char **binaries, cl_int *statuses,
                                         cl_int *status)
{
    cl_program program = pass_clCreateProgramWithBinary(call, context, count, devices, sizes,
                                                        binaries, statuses, status);
    bool may_print = false;
    for (cl_uint i = 0; program && i < count; i++)
        may_print |= binary_may_print(binaries[i], sizes[i]);
    return add(program, may_print, false);
}

/* As with -DLOG=printf, or with -include of a header. */
static void note_options(struct program *program, const char *options)
{
    if (program && options && (strstr(options, "printf") || strstr(options, "-include")))
        program->may_print = true;
}

/* A write can be skipped after a launch only if the kernel declares that argument const, and some
 * drivers tell that only of a program that was built with an option.
 */
cl_int tap_clBuildProgram(struct call *call, cl_program handle, cl_uint count,
                          const cl_device_id *devices, const char *options,
                          program_callback callback, void *data)
{
    struct program *program = program_of(handle);
    note_options(program, options);
    char *added = NULL;
    if (program && program->is_from_source && !callback && sites_ask_for(CLTAP_SKIP_WRITE) &&
        asprintf(&added, "%s" ARGUMENT_OPTION, options ? options : "") < 0)
        added = NULL;
    cl_int status = CL_INVALID_BUILD_OPTIONS;
    if (added)
        status = pass_clBuildProgram(call, handle, count, devices, added, NULL, NULL);
    free(added);
    if (program)
        program->has_added_option = status != CL_INVALID_BUILD_OPTIONS;
    return status != CL_INVALID_BUILD_OPTIONS
               ? status
               : pass_clBuildProgram(call, handle, count, devices, options, callback, data);
}

cl_int tap_clGetProgramBuildInfo(struct call *call, cl_program handle, cl_device_id device,
                                 cl_program_build_info name, size_t room, void *value,
                                 size_t *size_returned)
{
    const struct program *program = program_of(handle);
    size_t size = 0;
    char *options = NULL;
    if (name != CL_PROGRAM_BUILD_OPTIONS || !program || !program->has_added_option ||
        pass_clGetProgramBuildInfo(call, handle, device, name, 0, NULL, &size) ||
        !(options = calloc(1, size + 1)))
        return pass_clGetProgramBuildInfo(call, handle, device, name, room, value, size_returned);
    cl_int status = pass_clGetProgramBuildInfo(call, handle, device, name, size, options, NULL);
    size_t length = strlen(options), added = strlen(ARGUMENT_OPTION);
    /* Some drivers drop the space before it. */
    if (length >= added - 1 && strcmp(options + length - (added - 1), &ARGUMENT_OPTION[1]) == 0)
        options[length = length > added ? length - added : 0] = '\0';
    if (value && room <= length)
        status = CL_INVALID_VALUE;
    else if (value)
        memcpy(value, options, length + 1);
    if (size_returned)
        *size_returned = length + 1;
    free(options);
    return status;
}
