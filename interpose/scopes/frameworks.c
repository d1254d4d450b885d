/* Reads the running test from GoogleTest, Catch2 and Boost.Test, in a program that knows nothing
 * of us. Each is found by a few of its symbols. Their classes change between releases, so we rely
 * on as little of a layout as we can, test each pointer before following it, and take only what
 * has the exact shape of a std::string as a name. If anything is amiss, there are no tests.
 */
#include "interpose/scopes/frameworks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "interpose/base/readable.h"
#include "interpose/base/registry.h"
#include "interpose/linker/program_symbols.h"

enum { WORD = sizeof(uintptr_t) };

/* A std::string of libstdc++. `buffer` holds a short text, or else the capacity of a long one. */
struct cxx_string {
    uintptr_t text;
    size_t length;
    char buffer[16];
};

/* NULL unless there is a std::string at the address, which is not empty. */
static const char *string_at(uintptr_t address)
{
    if (address % WORD || !is_readable(address, sizeof(struct cxx_string)))
        return NULL;
    uintptr_t text = word_at(address), buffer = address + offsetof(struct cxx_string, buffer);
    size_t length = word_at(address + WORD);
    size_t capacity = text == buffer ? sizeof(struct cxx_string){0}.buffer - 1 : word_at(buffer);
    bool is_string = length > 0 && length <= capacity && capacity <= UINT16_MAX &&
                     is_readable(text, length + 1) &&
                     memchr(pointer_to(text), '\0', length + 1) == pointer_to(text + length);
    return is_string ? pointer_to(text) : NULL;
}

/* GoogleTest: UnitTest -> UnitTestImpl -> TestInfo, which begins with the names of the suite and of
 * the test.
 */

struct unit_test {
    uintptr_t methods;
    pthread_mutex_t mutex;
    bool has_owner;
    pthread_t owner;
    uintptr_t implementation;
};

static _Atomic uintptr_t google_test_slot; /* where UnitTestImpl keeps the running TestInfo */

static uintptr_t google_sign(void)
{
    uintptr_t slot = PEEK(google_test_slot);
    return slot ? word_at(slot) : 0;
}

static struct scope_name *google_name(uintptr_t info)
{
    const char *suite = string_at(info);
    const char *test = suite ? string_at(info + sizeof(struct cxx_string)) : NULL;
    char name[MAX_SCOPE_NAME];
    return test && snprintf(name, sizeof name, "%s.%s", suite, test) > 0 ? scope_name_of(name)
                                                                         : NULL;
}

static void forget_google(void)
{
    google_test_slot = 0;
}

/* current_test_info() locks a mutex that the calling thread may hold. So it is called only once, on
 * a fake UnitTestImpl whose every word holds its own offset. The answer is then the offset of the
 * word that we must read in the real one.
 */
static bool find_google(const struct program_symbol *symbols)
{
    const struct unit_test *(*instance)(void) = symbols[0].address;
    uintptr_t (*current_test_info)(const struct unit_test *) = symbols[1].address;
    if (!instance || !current_test_info)
        return false;
    uintptr_t real = (uintptr_t)instance(), offsets[256];
    uintptr_t implementation = word_if_readable(real + offsetof(struct unit_test, implementation));
    bool lacks_mutex = is_readable(word_at(real + 2 * (size_t)WORD), WORD);
    if (lacks_mutex || !is_readable(implementation, WORD))
        return false;
    for (size_t i = 0; i < LENGTH(offsets); i++)
        offsets[i] = i * WORD;
    uintptr_t offset = current_test_info(&(struct unit_test){.implementation = (uintptr_t)offsets});
    if (offset >= sizeof offsets || !is_readable(implementation + offset, WORD))
        return false;
    google_test_slot = implementation + offset;
    atexit(forget_google); /* runs before the instance is destroyed, as that was made first */
    return true;
}

/* Catch2: Context -> RunContext, known by its methods -> the active test, whose name comes first.
 * In version 3 a handle lies between the last two, and from 3.9 the Context is the symbol itself.
 */

enum { CONTEXT_WORDS = 6, RUN_WORDS = 10 };

static struct {
    uintptr_t symbol, run_methods;
    bool is_pointer;
    _Atomic uintptr_t run;   /* the last RunContext that was seen */
    atomic_size_t test_word; /* its word for the active test; 0 until one has been seen */
} catch2;

/* Reads the Context's first words, but none past its page: it may be shorter than CONTEXT_WORDS. */
static size_t read_context(uintptr_t words[CONTEXT_WORDS])
{
    uintptr_t at = catch2.is_pointer ? word_at(catch2.symbol) : catch2.symbol;
    size_t count = 0;
    for (; at && count < CONTEXT_WORDS && (count == 0 || at % SMALLEST_PAGE); at += WORD)
        words[count++] = word_at(at);
    return count;
}

static uintptr_t catch2_sign(void)
{
    uintptr_t words[CONTEXT_WORDS], run = PEEK(catch2.run), sign = 0;
    size_t count = read_context(words), test_word = PEEK(catch2.test_word);
    for (size_t i = 0; i < count; i++) {
        if (run && words[i] == run && test_word)
            return key_with(word_at(run), word_at(run + test_word * WORD));
        sign = key_with(sign, words[i]);
        for (size_t k = 0; run && words[i] == run && k < RUN_WORDS; k++)
            sign = key_with(sign, word_at(run + k * WORD));
    }
    return sign;
}

static const char *catch2_test_at(uintptr_t slot)
{
    uintptr_t test = word_at(slot);
    const char *name = string_at(test);
    return name ? name : string_at(word_if_readable(test));
}

static struct scope_name *catch2_name(uintptr_t sign)
{
    (void)sign;
    uintptr_t words[CONTEXT_WORDS], run = 0;
    for (size_t i = read_context(words); i-- > 0 && !run;)
        if (is_readable(words[i], (size_t)RUN_WORDS * WORD) &&
            word_at(words[i]) == catch2.run_methods)
            catch2.run = run = words[i];
    for (size_t i = 1; run && !catch2.test_word && i < RUN_WORDS; i++)
        if (catch2_test_at(run + i * WORD))
            catch2.test_word = i;
    const char *name =
        run && catch2.test_word ? catch2_test_at(run + catch2.test_word * WORD) : NULL;
    return name ? scope_name_of(name) : NULL;
}

static bool find_catch2(const struct program_symbol *symbols)
{
    const struct program_symbol *context = symbols[1].address ? &symbols[1] : &symbols[2];
    catch2.symbol = (uintptr_t)context->address;
    catch2.is_pointer = context->size == WORD;
    /* An object points past the table's two words of type information. */
    catch2.run_methods = (uintptr_t)symbols[0].address + 2 * (size_t)WORD;
    return symbols[0].address && context->address;
}

/* Boost.Test has functions for all that we need, and they take no lock. */

static struct {
    uintptr_t (*current_id)(void);
    const void *(*unit_with)(uintptr_t id, int kinds);
    struct cxx_string (*full_name)(const void *unit);
} boost;

/* Lower ids are those of suites. */
static uintptr_t boost_sign(void)
{
    const uintptr_t first_case = 0x10000, none = 0xffffffff;
    uintptr_t id = boost.current_id();
    return id >= first_case && id < none ? id : 0;
}

static struct scope_name *boost_name(uintptr_t id)
{
    enum { ANY_KIND = 0x11 };
    /* Each name is kept for good. Only the program's own operator delete could free it, and a leak
     * checker does not report what is still pointed to.
     */
    static struct registry cases;
    struct known_case {
        struct table_entry entry;
        struct cxx_string name;
    } *known = registry_find(&cases, id);
    if (id && !known && (known = malloc(sizeof *known))) {
        known->name = boost.full_name(boost.unit_with(id, ANY_KIND));
        registry_add(&cases, &known->entry, id);
    }
    if (!known)
        return NULL;
    bool is_short = known->name.length < sizeof known->name.buffer;
    return scope_name_of(is_short ? known->name.buffer : pointer_to(known->name.text));
}

static bool find_boost(const struct program_symbol *symbols)
{
    boost.current_id = symbols[0].address;
    boost.unit_with = symbols[1].address;
    boost.full_name = symbols[2].address;
    return boost.current_id && boost.unit_with && boost.full_name;
}

const struct framework *find_framework(void)
{
    static const struct framework google_test = {google_sign, google_name},
                                  catch2_test = {catch2_sign, catch2_name},
                                  boost_test = {boost_sign, boost_name};
    enum { GOOGLE = 0, CATCH2 = 2, BOOST = 5 };
    struct program_symbol symbols[] = {
        [GOOGLE] = {.name = "_ZN7testing8UnitTest11GetInstanceEv"},
        {.name = "_ZNK7testing8UnitTest17current_test_infoEv"},
        [CATCH2] = {.name = "_ZTVN5Catch10RunContextE"},
        {.name = "_ZN5Catch15IMutableContext14currentContextE"},
        {.name = "_ZN5Catch7Context14currentContextE"},
        [BOOST] = {.name = "_ZN5boost9unit_test9framework20current_test_case_idEv"},
        {.name = "_ZN5boost9unit_test9framework3getEmNS0_14test_unit_typeE"},
        {.name = "_ZNK5boost9unit_test9test_unit9full_nameB5cxx11Ev"},
    };
    find_program_symbols(symbols, LENGTH(symbols));
    /* GoogleTest comes last, since the others' tests may use its mocks. */
    return find_catch2(symbols + CATCH2)   ? &catch2_test
           : find_boost(symbols + BOOST)   ? &boost_test
           : find_google(symbols + GOOGLE) ? &google_test
                                           : NULL;
}
