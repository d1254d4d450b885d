#include "tests/fuzz/harness.h"

#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/cmd/verb.h"
#include "report/render/formats.h"
#include "report/symbols/binaries.h"
#include "report/trace/files.h"
#include "tests/unit/support/scratch.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

static char *folder;

static char *join(const char *parent, const char *name)
{
    char *path;
    REQUIRE(asprintf(&path, "%s/%s", parent, name) > 0);
    return path;
}

static void clean_up(void)
{
    remove_folder(folder);
}

__attribute__((constructor)) static void set_up(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    folder = join(scratch_folder(), "cltap-fuzz-XXXXXX");
    REQUIRE(mkdtemp(folder));
    setenv("XDG_CACHE_HOME", folder, 1);
    atexit(clean_up);
}

/* The linker puts this in the place of find_installed_files, so that no input opens a file of this
 * machine. Packs bring their own functions and lines.
 */
void __wrap_find_installed_files(struct binaries *binaries, const struct module_identity *module,
                                 uint64_t recorded_unix_ns, struct module_files *files)
{
    (void)binaries, (void)module, (void)recorded_unix_ns;
    files->state = MODULE_MISSING;
}

char *scratch_path(const char *name)
{
    return join(folder, name);
}

char *seed_path(const char *name)
{
    return join(text_or(getenv("FUZZ_SEEDS"), "build/fuzz/seeds"), name);
}

/* ext4 flushes a file that was truncated when it is closed, but not a new one. */
void replace_file(const char *path, const void *bytes, size_t size)
{
    unlink(path);
    write_whole_file(path, bytes, size);
}

__attribute__((no_sanitize("coverage"))) static void require_plain_text(const char *text,
                                                                        size_t size)
{
    for (size_t length; size; text += length, size -= length) {
        wchar_t character = (unsigned char)*text;
        length = character < 0x80 ? 1 : mbrtowc(&character, text, size, &(mbstate_t){0});
        REQUIRE(length <= size && (character == '\n' || !iswcntrl(character)));
    }
}

json_t *checked_report(const char *path, const struct report_options *options)
{
    struct report *report = report_build(path, options);
    if (!report)
        return NULL;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (enum detail detail = DETAIL_BRIEF; detail <= DETAIL_ALL; detail++) {
        struct page page = page_open(out, detail == DETAIL_ALL ? PAGE_MARKDOWN : PAGE_TEXT);
        render_page(report, &page, detail);
        page_close(&page);
    }
    fclose(out);
    require_plain_text(text, size);
    free(text);
    json_t *json = report_json(report, FINDINGS_BY_SAVING);
    REQUIRE(json_is_object(json_object_get(json, "totals")));
    report_free(report);
    return json;
}

static int call_verb(const struct verb *verb, const char *const *words, const char *output)
{
    char *argv[16] = {"verb", "-o", (char *)output};
    int argc = 3;
    while (*words)
        argv[argc++] = (char *)*words++;
    unlink(output);
    optind = 0;
    return verb->run(argc, argv);
}

#define RUN(verb, output, ...) call_verb(&verb##_verb, (const char *[]){__VA_ARGS__, NULL}, output)

static void require_text_file(const char *path, bool is_json)
{
    struct pool *pool = pool_create();
    const char *text = read_text_file(pool, path, 1 << 26, &(const char *){0});
    REQUIRE(text);
    require_plain_text(text, strlen(text));
    json_t *json = is_json ? json_loads(text, 0, NULL) : json_null();
    REQUIRE(json);
    json_decref(json);
    pool_destroy(pool);
}

static void run_gate(const char *trace, const char *other, const char *format, const char *out)
{
    char *baseline = scratch_path("baseline.json");
    if (RUN(baseline, baseline, trace, "--by", "test") == STATUS_OK)
        REQUIRE(RUN(check, out, trace, "--baseline", baseline) == STATUS_OK);
    if (RUN(baseline, baseline, trace) == STATUS_OK)
        REQUIRE(RUN(check, out, trace, "--baseline", baseline) == STATUS_OK);
    else
        REQUIRE(RUN(baseline, baseline, other) == STATUS_OK);
    RUN(check, out, trace, "--baseline", baseline, "--format", format);
    free(baseline);
}

void run_another_command(const char *trace, unsigned choice)
{
    static const struct {
        const struct verb *verb;
        const char *format;
    } commands[] = {
        {&report_verb, "html"},     {&report_verb, "html"},   {&diff_verb, "text"},
        {&diff_verb, "json"},       {&diff_verb, "markdown"}, {&diff_verb, "html"},
        {&export_verb, "perfetto"}, {&export_verb, "sqlite"}, {&export_verb, "csv"},
        {&check_verb, "text"},      {&check_verb, "json"},    {&check_verb, "junit"},
        {&check_verb, "sarif"},
    };
    const struct verb *verb = commands[choice % COUNT_OF(commands)].verb;
    const char *format = commands[choice % COUNT_OF(commands)].format;
    char *out = scratch_path("out"), *other = seed_path("whole.cltrace");
    bool is_first = choice / COUNT_OF(commands) % 2;
    if (verb == &check_verb)
        run_gate(trace, other, format, out);
    else if (verb == &diff_verb)
        REQUIRE(RUN(diff, out, is_first ? trace : other, is_first ? other : trace, "--format",
                    format) == STATUS_OK);
    else
        REQUIRE(call_verb(verb, (const char *[]){trace, "--format", format, NULL}, out) ==
                STATUS_OK);
    if (strcmp(format, "sqlite") != 0)
        require_text_file(out, strstr("json perfetto sarif", format));
    free(other);
    free(out);
}

size_t mutate_text(uint8_t *data, size_t size, size_t max_size, unsigned *seed)
{
    static const char *const edges[] = {"0",
                                        "1",
                                        "2",
                                        "1000",
                                        "1000000",
                                        "-1",
                                        "2147483647",
                                        "4294967296",
                                        "1e308",
                                        "1000000000000",
                                        "1099511627776",
                                        "9223372036854775807"};
    size_t begin = size ? rand_r(seed) % size : 0;
    while (begin < size && !isdigit(data[begin]))
        begin++;
    while (begin > 0 && begin < size && isdigit(data[begin - 1]))
        begin--;
    size_t end = begin;
    while (end < size && isdigit(data[end]))
        end++;
    const char *edge = edges[rand_r(seed) % (sizeof edges / sizeof *edges)];
    size_t length = strlen(edge), new_size = begin + length + size - end;
    if (begin == end || new_size > max_size || rand_r(seed) % 2)
        return LLVMFuzzerMutate(data, size, max_size);
    memmove(data + begin + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[begin + i] = edge[i];
    return new_size;
}
