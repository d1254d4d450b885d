#include "interpose/trace/definitions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "interpose/base/locks.h"
#include "interpose/base/table.h"

struct copy {
    struct copy *next;
    uint64_t topic; /* see topic_of */
    uint64_t record[];
};

/* A site, an object, or with id 0 the process. */
struct subject {
    struct table_entry entry;
    struct copy *copies;
    struct subject *made_from; /* a sub-buffer's parent, or a kernel's program */
    size_t dependents;
    bool is_destroyed;
    TAILQ_ENTRY(subject) links;
};

static struct table subjects;
static TAILQ_HEAD(, subject) in_order = TAILQ_HEAD_INITIALIZER(in_order);

static const struct cltap_record *record_of(const struct copy *copy)
{
    return (const struct cltap_record *)copy->record;
}

static uintptr_t key_of(enum id_space space, uint32_t id)
{
    return (uintptr_t)space << 32 | id;
}

static struct subject *subject_for(enum id_space space, uint32_t id)
{
    struct subject *subject = table_find(&subjects, key_of(space, id));
    if (!subject && (subject = calloc(1, sizeof *subject))) {
        subject->entry.key = key_of(space, id);
        TAILQ_INSERT_TAIL(&in_order, subject, links);
        table_put(&subjects, &subject->entry);
    }
    return subject;
}

static void store(struct subject *subject, uint64_t topic, struct cltap_record head,
                  const void *record)
{
    struct copy **link = &subject->copies;
    while (*link && (*link)->topic != topic)
        link = &(*link)->next;
    struct copy *old = *link, *copy = old;
    if (!old || record_of(old)->size != head.size) {
        if (!(copy = malloc(sizeof *copy + head.size))) {
            trace_note_no_memory();
            return;
        }
        *copy = (struct copy){old ? old->next : NULL, topic};
    }
    memcpy(copy->record, record, head.size);
    memcpy(copy->record, &head, sizeof head);
    *link = copy;
    if (copy != old)
        free(old);
}

static void depend_on(struct subject *subject, uint32_t id)
{
    if (id && !subject->made_from &&
        (subject->made_from = table_find(&subjects, key_of(ID_OBJECT, id))))
        subject->made_from->dependents++;
}

static void inherit_arguments(struct subject *clone, const struct cltap_kernel *kernel)
{
    const struct subject *source =
        kernel->cloned_from ? table_find(&subjects, key_of(ID_OBJECT, kernel->cloned_from)) : NULL;
    for (const struct copy *copy = source ? source->copies : NULL; copy; copy = copy->next) {
        if (record_of(copy)->kind == CLTAP_RECORD_BOUND_ARGUMENT) {
            struct cltap_argument argument = *(const struct cltap_argument *)copy->record;
            argument.kernel = kernel->id;
            store(clone, copy->topic, argument.call.record, &argument);
        }
    }
}

/* Two records of one subject that have the same topic are an older and a newer state of one thing,
 * such as argument 2 of a kernel. Only the newer is kept.
 */
static uint64_t topic_of(struct cltap_record head, const void *record, uint32_t id)
{
    static uint32_t process_texts;
    uint32_t which = 0;
    if (head.kind == CLTAP_RECORD_BOUND_ARGUMENT)
        which = ((const struct cltap_argument *)record)->index;
    else if (head.kind == CLTAP_RECORD_TEXT && id == 0)
        which = ++process_texts;
    else if (head.kind == CLTAP_RECORD_TEXT || head.kind == CLTAP_RECORD_SWITCH)
        which = head.detail;
    return (uint64_t)head.kind << 32 | which;
}

void definitions_keep(struct cltap_record head, const void *record)
{
    uint32_t id = cltap_subject_of(record);
    if (head.kind == CLTAP_RECORD_ARGUMENT) {
        head.kind = CLTAP_RECORD_BOUND_ARGUMENT;
        id = ((const struct cltap_argument *)record)->kernel;
    } else if (head.kind == CLTAP_RECORD_SCOPE) {
        id = 0;
    }
    struct subject *subject = subject_for(head.kind == CLTAP_RECORD_SITE ? ID_SITE : ID_OBJECT, id);
    if (!subject) {
        trace_note_no_memory();
        return;
    }
    store(subject, topic_of(head, record, id), head, record);
    if (head.kind == CLTAP_RECORD_MEMORY)
        depend_on(subject, ((const struct cltap_memory *)record)->parent);
    if (head.kind == CLTAP_RECORD_KERNEL) {
        depend_on(subject, ((const struct cltap_kernel *)record)->program);
        inherit_arguments(subject, record);
    }
}

static void discard(struct subject *subject)
{
    table_remove(&subjects, subject->entry.key);
    TAILQ_REMOVE(&in_order, subject, links);
    for (struct copy *next, *copy = subject->copies; copy; copy = next) {
        next = copy->next;
        free(copy);
    }
    free(subject);
}

void definitions_forget(uint32_t object)
{
    struct subject *subject = object ? table_find(&subjects, key_of(ID_OBJECT, object)) : NULL;
    if (subject)
        subject->is_destroyed = true;
    while (subject && subject->is_destroyed && !subject->dependents) {
        struct subject *made_from = subject->made_from;
        discard(subject);
        if ((subject = made_from))
            subject->dependents--;
    }
}

/* Returns their size, and copies them unless `all` is NULL. */
static size_t copy_into(char *all)
{
    size_t size = 0;
    const struct subject *subject;
    TAILQ_FOREACH(subject, &in_order, links)
    {
        for (const struct copy *copy = subject->copies; copy; copy = copy->next) {
            if (all)
                memcpy(all + size, copy->record, record_of(copy)->size);
            size += record_of(copy)->size;
        }
    }
    return size;
}

char *definitions_copy(size_t *size)
{
    char *all = malloc(copy_into(NULL) + 1);
    *size = all ? copy_into(all) : 0;
    if (!all)
        trace_note_no_memory();
    return all;
}

void definitions_clear(void)
{
    for (struct subject *next, *subject = TAILQ_FIRST(&in_order); subject; subject = next) {
        next = TAILQ_NEXT(subject, links);
        discard(subject);
    }
}

/* The parent's copies are left to leak: a child that only execs should not pay to free them. */
void definitions_after_fork(void)
{
    subjects = (struct table){0};
    TAILQ_INIT(&in_order);
}
