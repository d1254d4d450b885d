/* Notices when the process goes on to another test, and writes that before the next call.
 *
 * pytest puts the running test in a variable, whose changes we see. The C++ frameworks tell nobody,
 * so each call looks at one word of theirs. A test that makes no OpenCL call is never written.
 */
#include <stdio.h>
#include <stdlib.h>

#include "interpose/scopes/frameworks.h"
#include "interpose/scopes/scopes.h"

atomic_bool tests_are_followed;

static _Atomic(const struct framework *) framework;

static struct {
    atomic_bool has_spoken;
    _Atomic(struct scope_name *) test;
    _Atomic uint64_t entered_ns;
    _Atomic uint64_t left_ns; /* when the test that was last written ended; 0 if it has not */
} pytest;

static _Atomic uintptr_t last_sign;
static _Atomic(struct scope_name *) last_written;

/* Parameters are often shown with an address, which changes from run to run. */
static void remove_addresses(char *name)
{
    static const char start[] = " at 0x";
    for (char *at = name; (at = strstr(at, start));) {
        const char *rest = at + strlen(start);
        rest += strspn(rest, "0123456789abcdef");
        memmove(at, rest, strlen(rest) + 1);
    }
}

/* The value is the test's id, then " (setup)", " (call)" or " (teardown)". */
void tests_note_pytest(const char *value)
{
    static const char call[] = " (call)";
    char name[MAX_SCOPE_NAME];
    snprintf(name, sizeof name, "%s", value ? value : "");
    remove_addresses(name);
    size_t length = strlen(name);
    if (length > strlen(call) && strcmp(name + length - strlen(call), call) == 0)
        name[length - strlen(call)] = '\0';
    uint64_t now = now_ns();
    atomic_compare_exchange_strong(&pytest.left_ns, &(uint64_t){0}, now);
    pytest.entered_ns = now;
    pytest.test = name[0] ? scope_name_of(name) : NULL;
    pytest.has_spoken = tests_are_followed = true;
}

void tests_begin(const struct target *target)
{
    static atomic_uint begun_in; /* one more than the trace's generation */
    unsigned before = atomic_exchange(&begun_in, trace_generation + 1);
    if (before == trace_generation + 1)
        return;
    last_sign = 0;
    last_written = NULL;
    if (before)
        return;
    /* A program that a test starts inherits the variable. A layer would never see it change. */
    const char *inherited = pytest.has_spoken || target->is_layer ? NULL : getenv(PYTEST_VARIABLE);
    if (inherited)
        tests_note_pytest(inherited);
    framework = find_framework();
    if (PEEK(framework))
        tests_are_followed = true;
}

COLD static void write_test(struct writer *writer, const struct framework *known, uintptr_t sign)
{
    begin_own_time(writer);
    uint64_t at_ns = writer_now(writer), left_ns = 0;
    struct scope_name *name = known ? known->name(sign) : pytest.test;
    if (!known) {
        left_ns = atomic_exchange(&pytest.left_ns, 0);
        at_ns = pytest.entered_ns;
    }
    struct scope_name *before = atomic_exchange(&last_written, name);
    last_sign = sign;
    if (before == name)
        return;
    if (before && left_ns && left_ns < at_ns)
        write_scope(writer, CLTAP_SCOPE_TEST, NULL, (struct cltap_scope){.at_ns = left_ns});
    struct cltap_scope scope = {.at_ns = at_ns, .depth = name != NULL, .is_entered = name != NULL};
    write_scope(writer, CLTAP_SCOPE_TEST, name, scope);
}

void tests_write_change(struct writer *writer)
{
    const struct framework *known = framework;
    uintptr_t sign = known ? known->sign() : (uintptr_t)pytest.test;
    if (UNLIKELY(sign != last_sign))
        write_test(writer, known, sign);
}
