#include "report/trace/restore.h"

#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/trace/files.h"
#include "report/trace/name_key.h"
#include "report/trace/process.h"
#include "report/trace/records.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* The text that redaction replaced; or `text` itself if it holds no stand-in. */
static const char *restored(struct pool *pool, const struct name_key *key, unsigned field,
                            const char *text)
{
    if (field == CLTAP_TEXT_SCRIPT_FILE) /* /site-packages/file-1 */
        return text_or(key_original(key, basename(text)), text);
    int length = strcspn(text, "=/ ");
    const char *first = key_original(key, pool_printf(pool, "%.*s", length, text));
    if (first && field == CLTAP_TEXT_SCOPE_NAME) /* scope-1 (setup) */
        return pool_printf(pool, "%s%s", first, text + length);
    if (first) /* kernel-1, variable-1= or module-1/libOpenCL.so.1 */
        return first;
    const char *value = text[length] == '=' ? key_original(key, text + length + 1) : NULL;
    return value ? pool_printf(pool, "%.*s=%s", length, text, value) : text;
}

static void copy_with_names(struct trace_file *file, struct trace_writer *writer, void *key)
{
    struct pool *pool = pool_create();
    struct record_walk walk = walk_file(file);
    for (const struct cltap_record *record; (record = next_record(&walk));) {
        union record_buffer buffer;
        if (record->kind == CLTAP_RECORD_TEXT) {
            const struct cltap_text *text = (const void *)record;
            record = replace_text(&buffer, text, restored(pool, key, record->detail, text->text));
        }
        writer_add(writer, record);
    }
    pool_destroy(pool);
}

static const char *restored_table(struct pool *pool, const struct name_key *key, const char *table)
{
    struct pool *fields = pool_create();
    while (*table) {
        int length = strcspn(table, "\t\n");
        const char *field = pool_printf(fields, "%.*s", length, table);
        field = printable_text(fields, text_or(key_original(key, field), field));
        obstack_grow(&pool->stack, field, strlen(field));
        table += length;
        if (*table)
            obstack_1grow(&pool->stack, *table++);
    }
    pool_destroy(fields);
    obstack_1grow(&pool->stack, '\0');
    return obstack_finish(&pool->stack);
}

static bool restore_with(struct trace *trace, struct name_key *key, const char *key_path)
{
    const char *path = printable_text(trace->pool, trace->path);
    if (!trace->packed_symbols || !(trace->files.items->header.options & CLTAP_OPTION_REDACTED)) {
        complain("%s is not a redacted pack, so it has its names; leave out --key", path);
        return false;
    }
    if (!key_fits(key, trace->key_id)) {
        complain("%s is not the key that %s was made with, and would give wrong names", key_path,
                 path);
        return false;
    }
    trace->packed_symbols = restored_table(trace->pool, key, trace->packed_symbols);
    EACH (file, trace->files) {
        file->name =
            printable_text(trace->pool, text_or(key_original(key, file->name), file->name));
        if (!replace_with_copy(file, copy_with_names, key)) {
            complain("cannot put the names back in %s: %s; set TMPDIR to a folder with room",
                     scratch_folder(), strerror(errno));
            return false;
        }
    }
    return true;
}

bool restore_names(struct trace *trace, const char *key_path)
{
    if (access(key_path, F_OK) != 0) {
        complain("cannot read the key %s: %s; 'cltap pack --redact' left it beside the pack",
                 key_path, strerror(errno));
        return false;
    }
    struct name_key *key = key_open(key_path);
    bool is_restored = key && restore_with(trace, key, key_path);
    key_close(key);
    return is_restored;
}
