#include "tests/fuzz/harness.h"

#include "report/base/text.h"
#include "report/render/formats.h"
#include "report/trace/binaries.h"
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

json_t *report_in_every_format(const char *path, const struct report_options *options)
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
    out = open_memstream(&text, &size);
    write_html_report(report, out);
    fclose(out);
    REQUIRE(strstr(text, "\"timeline\":{"));
    free(text);
    json_t *json = report_json(report);
    REQUIRE(json_is_object(json_object_get(json, "totals")));
    report_free(report);
    return json;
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
