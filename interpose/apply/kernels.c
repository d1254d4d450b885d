/* A kernel that is not known here, as when memory ran out, is taken to touch everything. */
#include "interpose/apply/kernels.h"

#include "interpose/apply/memories.h"
#include "interpose/apply/programs.h"

enum { MAX_ARGUMENTS = 1024 };

struct argument {
    cl_mem memory;
    bool is_pointer; /* to SVM or USM */
    enum { NOT_ASKED, CONSTANT, WRITABLE } access;
};

struct kernel {
    struct table_entry entry;
    unsigned references;
    bool may_print, follows_pointers;
    struct argument *arguments;
    cl_uint argument_count;
};

static struct table kernels;

static struct kernel *kernel_of(cl_kernel handle)
{
    return table_find(&kernels, (uintptr_t)handle);
}

static void forget(cl_kernel handle)
{
    struct kernel *kernel = table_remove(&kernels, (uintptr_t)handle);
    if (kernel)
        free(kernel->arguments);
    free(kernel);
}

void kernel_add(cl_kernel handle, cl_program program)
{
    forget(handle);
    struct kernel *kernel = malloc(sizeof *kernel);
    if (!kernel)
        return;
    *kernel = (struct kernel){
        .entry.key = (uintptr_t)handle, .references = 1, .may_print = program_may_print(program)};
    table_put(&kernels, &kernel->entry);
}

void kernel_retain(cl_kernel handle)
{
    struct kernel *kernel = kernel_of(handle);
    if (kernel)
        kernel->references++;
}

void kernel_release(cl_kernel handle)
{
    struct kernel *kernel = kernel_of(handle);
    if (kernel && --kernel->references == 0)
        forget(handle);
}

/* NULL if the kernel is not known, or has had to be forgotten. */
static struct argument *argument_of(cl_kernel handle, cl_uint index)
{
    struct kernel *kernel = kernel_of(handle);
    if (!kernel || index < kernel->argument_count)
        return kernel ? &kernel->arguments[index] : NULL;
    struct argument *grown =
        index < MAX_ARGUMENTS ? reallocarray(kernel->arguments, index + 1, sizeof *grown) : NULL;
    if (!grown) {
        forget(handle);
        return NULL;
    }
    kernel->arguments = grown;
    while (kernel->argument_count <= index)
        grown[kernel->argument_count++] = (struct argument){0};
    return &grown[index];
}

cl_int tap_clCreateKernelsInProgram(struct call *call, cl_program program, cl_uint room,
                                    cl_kernel *made, cl_uint *count)
{
    cl_uint own_count = 0;
    count = count ? count : &own_count;
    cl_int status = pass_clCreateKernelsInProgram(call, program, room, made, count);
    for (cl_uint i = 0; status == CL_SUCCESS && made && i < *count && i < room; i++)
        kernel_add(made[i], program);
    return status;
}

cl_kernel tap_clCloneKernel(struct call *call, cl_kernel source, cl_int *status)
{
    cl_kernel handle = pass_clCloneKernel(call, source, status);
    const struct kernel *original = kernel_of(source);
    struct kernel *clone = kernel_of(handle);
    if (!original || !clone) {
        forget(handle);
        return handle;
    }
    clone->may_print = original->may_print;
    clone->follows_pointers = original->follows_pointers;
    for (cl_uint i = 0; i < original->argument_count; i++) {
        struct argument *argument = argument_of(handle, i);
        if (argument)
            *argument = original->arguments[i];
    }
    return handle;
}

/* Drivers need not tell, and then any argument may be written. */
static bool is_declared_constant(const struct target *target, cl_kernel kernel, cl_uint index)
{
    clGetKernelArgInfo_function *ask = DRIVER(target, clGetKernelArgInfo);
    cl_kernel_arg_type_qualifier type = 0;
    return ask && !ask(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type, &type, NULL) &&
           type & CL_KERNEL_ARG_TYPE_CONST;
}

cl_int tap_clSetKernelArg(struct call *call, cl_kernel kernel, cl_uint index, size_t size,
                          const void *value)
{
    cl_int status = pass_clSetKernelArg(call, kernel, index, size, value);
    struct argument *argument = status == CL_SUCCESS ? argument_of(kernel, index) : NULL;
    if (!argument)
        return status;
    cl_mem handle = NULL;
    if (value && size == sizeof(cl_mem))
        memcpy(&handle, value, sizeof(cl_mem));
    argument->memory = memory_of(handle) ? handle : NULL;
    argument->is_pointer = false;
    return status;
}

static cl_int note_pointer(cl_int status, cl_kernel kernel, cl_uint index)
{
    struct argument *argument = status == CL_SUCCESS ? argument_of(kernel, index) : NULL;
    if (argument)
        *argument = (struct argument){.is_pointer = true};
    return status;
}

cl_int tap_clSetKernelArgSVMPointer(struct call *call, cl_kernel kernel, cl_uint index,
                                    const void *pointer)
{
    return note_pointer(pass_clSetKernelArgSVMPointer(call, kernel, index, pointer), kernel, index);
}

cl_int tap_clSetKernelArgMemPointerINTEL(struct call *call, cl_kernel kernel, cl_uint index,
                                         const void *pointer)
{
    return note_pointer(pass_clSetKernelArgMemPointerINTEL(call, kernel, index, pointer), kernel,
                        index);
}

cl_int tap_clSetKernelExecInfo(struct call *call, cl_kernel handle, cl_kernel_exec_info name,
                               size_t size, const void *value)
{
    struct kernel *kernel = kernel_of(handle);
    if (kernel)
        kernel->follows_pointers = true;
    return pass_clSetKernelExecInfo(call, handle, name, size, value);
}

enum exposure exposure_of_kernel(cl_kernel handle)
{
    const struct kernel *kernel = kernel_of(handle);
    if (!kernel || kernel->follows_pointers)
        return ENTANGLED;
    bool is_exposed = kernel->may_print;
    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        struct memory *memory = argument->memory ? memory_of(argument->memory) : NULL;
        if (argument->is_pointer || (argument->memory && !memory))
            return ENTANGLED;
        is_exposed |= memory && memory_is_shared(memory);
    }
    return is_exposed ? EXPOSED : HIDDEN;
}

void kernel_note_launch(cl_kernel handle, struct queue *queue)
{
    const struct kernel *kernel = kernel_of(handle);
    for (cl_uint i = 0; kernel && i < kernel->argument_count; i++) {
        struct argument *argument = &kernel->arguments[i];
        struct memory *memory = argument->memory ? memory_of(argument->memory) : NULL;
        if (!memory)
            continue;
        if (memory->remembered.bytes && argument->access == NOT_ASKED)
            argument->access = is_declared_constant(queue->target, handle, i) ? CONSTANT : WRITABLE;
        memory_note_use(memory, queue,
                        !(memory->flags & CL_MEM_READ_ONLY) && argument->access != CONSTANT);
    }
}
