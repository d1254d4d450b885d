#include "interpose/stacks/frames.h"

#include <stdlib.h>
#include <sys/param.h>

#include "interpose/base/readable.h"
#include "interpose/linker/libc.h"
#include "interpose/stacks/python.h"

/* A longer way than this between two frames is taken to lead to another stack. */
enum { MAX_STACK_GAP = 64 << 20 };

struct registry known_frames;
atomic_uint unloaded_modules;

static void set_addresses(struct module *module, bool is_loaded)
{
    for (struct frame *frame = module->frames; frame; frame = frame->next_in_module)
        POKE(frame->address, is_loaded ? frame->entry.key : 0);
}

static void forget(struct module *module)
{
    set_addresses(module, false);
    python_forget(module);
    unloaded_modules++;
}

void frames_drop_unloaded(void)
{
    modules_drop_unloaded(forget);
}

static void describe(struct frame *frame, struct module *module, uintptr_t address)
{
    frame->address = address;
    frame->module = module;
    frame->identity = key_with(key_with(0, (uintptr_t)module), address);
    if (!module)
        return;
    /* The return address may lie past the end of a function that ends in a call. */
    frame->rule = unwind_rule_at(&module->object, address - 1);
    frame->kind = is_in_this_library(pointer_to(address)) ? FRAME_OURS
                  : python_runs_at(module, address)       ? FRAME_INTERPRETER
                                                          : FRAME_PROGRAM;
}

COLD struct frame *frame_learn(struct writer *writer, uintptr_t address)
{
    begin_own_time(writer);
    struct module *module = module_at(pointer_to(address));
    struct frame *frame = registry_find(&known_frames, address);
    if (frame && module && frame->module == module) {
        set_addresses(module, true);
        return frame;
    }
    if (!module && registry_is_full(&known_frames))
        return NULL;
    frame = calloc(1, sizeof *frame);
    if (!frame) {
        trace_note_no_memory();
        return NULL;
    }
    describe(frame, module, address);
    registry_add(&known_frames, &frame->entry, address);
    while (module && !atomic_compare_exchange_weak(&module->frames, &frame->next_in_module, frame))
        continue;
    return frame;
}

/* Moves the bounds to hold the stack pointer. They are found by probing, since a thread may run on
 * a stack of the program's own making, whose size nobody can tell us.
 */
COLD static void take_in(struct stack_bounds *bounds, uintptr_t stack_pointer)
{
    uintptr_t page = stack_pointer / SMALLEST_PAGE * SMALLEST_PAGE;
    if (bounds->low - page > MAX_STACK_GAP || !is_readable(page, bounds->low - page))
        bounds->high = page + SMALLEST_PAGE;
    bounds->low = page;
}

COLD static bool extend_to(struct stack_bounds *bounds, uintptr_t end)
{
    if (end - bounds->high > MAX_STACK_GAP || !is_readable(bounds->high, end - bounds->high))
        return false;
    bounds->high = round_up(end, SMALLEST_PAGE);
    return true;
}

struct walk {
    uintptr_t stack_pointer, frame_pointer;
    uintptr_t frame_pointer_slot; /* where that was read, until the walk has depended on it */
    struct native_stack *stack;
    struct stack_bounds *bounds;
    struct writer *writer;
};

/* Reads a word of the stack, and keeps it for recent.h. Words below the start are not kept: they
 * belong to the walk's own functions.
 */
static uintptr_t depend_on(struct walk *walk, uintptr_t slot)
{
    struct stack_words *words = walk->stack->words;
    uintptr_t value = word_at(slot), offset = slot - walk->stack->start;
    if (slot < walk->stack->start)
        return value;
    if (words->count < MAX_STACK_WORDS && offset < UINT32_MAX - sizeof value) {
        words->offsets[words->count] = (uint32_t)offset;
        words->values[words->count++] = value;
        words->end = MAX(words->end, (uint32_t)(offset + sizeof value));
    } else {
        words->count = MAX_STACK_WORDS + 1;
    }
    return value;
}

/* A saved frame pointer is kept only once the walk uses it. In code without frame pointers the
 * register holds any data, which must not make two equal stacks look different.
 */
static uintptr_t use_frame_pointer(struct walk *walk)
{
    if (walk->frame_pointer_slot)
        depend_on(walk, walk->frame_pointer_slot);
    walk->frame_pointer_slot = 0;
    return walk->frame_pointer;
}

static void restore_frame_pointer(struct walk *walk, uintptr_t slot)
{
    walk->frame_pointer = word_at(slot);
    walk->frame_pointer_slot = slot;
}

/* Whether the present function's part of the stack may reach from `start` to `end`. */
static bool is_on_stack(struct walk *walk, uintptr_t start, uintptr_t end)
{
    return start >= walk->stack_pointer && start < end &&
           (end <= walk->bounds->high || extend_to(walk->bounds, end));
}

/* 0 if there is no caller. */
static uintptr_t stack_pointer_of_caller(struct walk *walk, const struct unwind_rule *rule)
{
    if (rule->base == BASE_NONE)
        return 0;
    if (rule->base == BASE_STACK_POINTER)
        return walk->stack_pointer + rule->offset;
    uintptr_t frame_pointer = use_frame_pointer(walk), address = frame_pointer + rule->offset;
    if (rule->base == BASE_FRAME_POINTER)
        return address;
    if (rule->offset > 0 || !is_on_stack(walk, address, frame_pointer + sizeof address))
        return 0;
    restore_frame_pointer(walk, frame_pointer);
    return depend_on(walk, address);
}

static inline uintptr_t without_signature(uintptr_t return_address)
{
#if defined(__aarch64__)
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(link)); /* xpaclri, which does nothing on older processors */
    return link;
#else
    return return_address;
#endif
}

/* Moves the walk to the caller's frame, and returns that. NULL at the end of the stack. */
static struct frame *caller_of(struct walk *walk, const struct frame *frame)
{
    const struct unwind_rule *rule = &frame->rule;
    uintptr_t top = stack_pointer_of_caller(walk, rule);
    if (!is_on_stack(walk, top - MAX(rule->return_address_depth, rule->frame_pointer_depth), top))
        return NULL;
    uintptr_t address = without_signature(depend_on(walk, top - rule->return_address_depth));
    if (rule->frame_pointer_depth)
        restore_frame_pointer(walk, top - rule->frame_pointer_depth);
    walk->stack_pointer = top;
    return address ? frame_at(walk->writer, address) : NULL;
}

/* Returns an address whose rule holds for the registers: that of the instruction after. */
static inline __attribute__((always_inline)) uintptr_t read_registers(struct walk *at)
{
    uintptr_t address;
#if defined(__x86_64__)
    /* The frame pointer goes first, as the compiler may choose that very register for a result. */
    __asm__ volatile("mov %%rbp, %0; mov %%rsp, %1; lea 0(%%rip), %2"
                     : "=a"(at->frame_pointer), "=d"(at->stack_pointer), "=c"(address));
#else
    /* Naming x30 makes the compiler save the return address on the stack before this. */
    __asm__ volatile("mov %0, x29; mov %1, sp; adr %2, 1f; 1:"
                     : "=r"(at->frame_pointer), "=r"(at->stack_pointer), "=r"(address)
                     :
                     : "x30");
#endif
    return address;
}

__attribute__((noinline)) void read_native_stack(struct native_stack *stack, struct writer *writer,
                                                 struct stack_bounds *bounds, struct frame *caller,
                                                 size_t limit)
{
    struct walk at = {.stack = stack, .bounds = bounds, .writer = writer};
    stack->words->count = stack->words->end = 0;
    struct frame *frame = frame_at(writer, read_registers(&at));
    if (UNLIKELY(at.stack_pointer - bounds->low >= bounds->high - bounds->low))
        take_in(bounds, at.stack_pointer);
    while (frame && frame->kind == FRAME_OURS)
        frame = caller_of(&at, frame);

    size_t count = 1;
    uint64_t key = caller->identity;
    stack->frames[0] = caller;
    /* The first frame beyond ours is the caller, unless that is a callback which ended in a tail
     * call. It then has no frame left, and stands alone.
     */
    if (frame && frame->identity == key && caller->kind == FRAME_PROGRAM)
        while (count < limit && (frame = caller_of(&at, frame)) && frame->kind == FRAME_PROGRAM) {
            stack->frames[count++] = frame;
            key = key_with(key, frame->identity);
        }
    stack->count = count;
    stack->interpreter = frame && frame->kind == FRAME_INTERPRETER ? frame : NULL;
    stack->key = key;
}
