#include "report/symbols/binaries.h"

#include "report/base/errors.h"
#include "report/base/numbers.h"
#include "report/base/text.h"
#include "report/symbols/names.h"
#include "report/symbols/ranges.h"
#include "report/trace/files.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fts.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct binary {
    struct stat status;
    const char *build_id;
    Elf *elf;
    Dwarf *dwarf;
    struct line_finder *lines;
    Elf_Scn *symbol_table;
    bool has_all_symbols; /* not just the exported ones */
    range_list symbols;   /* each owner is a name's offset; read when first needed */
    bool symbols_read;
};

struct supplied_file {
    const char *build_id, *path;
};

struct binaries {
    struct pool *pool;
    ARRAY(struct binary *) opened;
    ARRAY(struct supplied_file) supplied;
    bool use_debuginfod;
};

/* libelf and libdw are handed descriptors, never paths, and libdwfl is not used: it would open
 * whatever a trace names, and go to the network whenever DEBUGINFOD_URLS is set.
 */
struct elf_file {
    int descriptor;
    struct stat status;
    Elf *elf;
    const char *build_id; /* "" if it has none, NULL if this is no ELF file */
};

static struct elf_file open_elf(struct pool *pool, const char *path)
{
    const char *problem;
    struct elf_file file = {.descriptor = open_regular_file(path, &problem)};
    /* Files in /proc have no size, and reading some of them has effects. */
    if (file.descriptor >= 0 && fstat(file.descriptor, &file.status) == 0 && file.status.st_size)
        file.elf = elf_begin(file.descriptor, ELF_C_READ_MMAP, NULL);
    if (elf_kind(file.elf) == ELF_K_ELF) {
        const void *id = NULL;
        ssize_t size = dwelf_elf_gnu_build_id(file.elf, &id);
        size = size > CLTAP_MAX_BUILD_ID ? CLTAP_MAX_BUILD_ID : size;
        file.build_id = build_id_text(pool, id, size > 0 ? size : 0);
    }
    return file;
}

static void close_elf(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
}

static void list_supplied_files(struct binaries *binaries, const char *folder)
{
    struct pool *pool = binaries->pool;
    FTS *tree = fts_open((char *[]){pool_printf(pool, "%s", folder), NULL}, FTS_LOGICAL, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_level == FTS_ROOTLEVEL && entry->fts_errno)
            complain("warning: --symbols %s is ignored: %s", printable_text(pool, folder),
                     strerror(entry->fts_errno));
        if (entry->fts_info != FTS_F)
            continue;
        struct elf_file file = open_elf(pool, entry->fts_path);
        if (file.build_id && *file.build_id)
            *APPEND(binaries->supplied) =
                (struct supplied_file){file.build_id, pool_printf(pool, "%s", entry->fts_path)};
        close_elf(&file);
    }
    if (tree)
        fts_close(tree);
}

struct binaries *binaries_open(struct pool *pool, const struct symbol_options *options)
{
    elf_version(EV_CURRENT);
    struct binaries *binaries = POOL_ARRAY(pool, struct binaries, 1);
    binaries->pool = pool;
    binaries->use_debuginfod = options->use_debuginfod;
    for (size_t i = 0; i < options->folders.count; i++)
        list_supplied_files(binaries, options->folders.items[i]);
    return binaries;
}

void binaries_close(struct binaries *binaries)
{
    EACH (opened, binaries->opened) {
        lines_close((*opened)->lines);
        dwarf_end((*opened)->dwarf);
        elf_end((*opened)->elf);
        free((*opened)->symbols.items);
    }
    free(binaries->opened.items);
    free(binaries->supplied.items);
}

static void find_symbol_table(struct binary *binary)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !binary->has_all_symbols &&
                                  (section = elf_nextscn(binary->elf, section)) &&
                                  gelf_getshdr(section, &header);) {
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            binary->symbol_table = section;
        binary->has_all_symbols = header.sh_type == SHT_SYMTAB;
    }
}

/* Takes over the file's ELF handle. A file that many paths lead to is loaded once. */
static struct binary *keep_binary(struct binaries *binaries, struct elf_file *file)
{
    EACH (opened, binaries->opened)
        if ((*opened)->status.st_dev == file->status.st_dev &&
            (*opened)->status.st_ino == file->status.st_ino)
            return *opened;
    struct binary *binary = POOL_ARRAY(binaries->pool, struct binary, 1);
    *binary = (struct binary){.status = file->status, .build_id = file->build_id, .elf = file->elf};
    binary->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    find_symbol_table(binary);
    elf_cntl(file->elf, ELF_C_FDREAD);
    file->elf = NULL;
    return *APPEND(binaries->opened) = binary;
}

static struct binary *open_matching(struct binaries *binaries, const char *path,
                                    const char *build_id)
{
    struct elf_file file = open_elf(binaries->pool, path);
    bool matches = file.build_id && strcmp(file.build_id, build_id) == 0;
    struct binary *binary = matches ? keep_binary(binaries, &file) : NULL;
    close_elf(&file);
    return binary;
}

/* dwz moves what several debug files share into another. libdw finds the system's by itself. */
static void attach_shared_dwarf(struct binaries *binaries, Dwarf *dwarf)
{
    const char *name;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);
    const char *build_id = size > 0 ? build_id_text(binaries->pool, id, size) : "";
    EACH (supplied, binaries->supplied) {
        struct binary *shared = strcmp(supplied->build_id, build_id) == 0
                                    ? open_matching(binaries, supplied->path, build_id)
                                    : NULL;
        if (shared && shared->dwarf && shared->dwarf != dwarf)
            dwarf_setalt(dwarf, shared->dwarf);
    }
}

static void use_binary(struct binaries *binaries, struct binary *binary, struct module_files *files)
{
    if (!binary)
        return;
    if (binary->symbol_table && !(files->names && files->names->has_all_symbols))
        files->names = binary;
    if (binary->dwarf && !binary->lines) {
        attach_shared_dwarf(binaries, binary->dwarf);
        binary->lines = lines_open(binaries->pool, binary->dwarf);
    }
    files->lines = binary->lines;
}

static void try_path(struct binaries *binaries, const char *path, const char *build_id,
                     struct module_files *files)
{
    if (!files->lines)
        use_binary(binaries, open_matching(binaries, path, build_id), files);
}

static void try_debug_link(struct binaries *binaries, const struct binary *binary, const char *path,
                           struct module_files *files)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {SYSTEM_DEBUG_FOLDER, ""}};
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &(GElf_Word){0});
    int folder_length = basename(path) - path;
    for (size_t i = 0; link && i < COUNT_OF(places); i++)
        try_path(binaries,
                 pool_printf(binaries->pool, "%s%.*s%s%s", places[i].before, folder_length, path,
                             places[i].after, link),
                 binary->build_id, files);
}

void find_installed_files(struct binaries *binaries, const struct module_identity *module,
                          uint64_t recorded_unix_ns, struct module_files *files)
{
    const char *id = build_id_text(binaries->pool, module->build_id, module->build_id_size);
    struct elf_file file = open_elf(binaries->pool, text_or(module->path, ""));
    uint64_t placed_ns = file_times_of(&file.status).placed_ns;
    bool is_same_build =
        file.build_id && strcmp(file.build_id, id) == 0 && (*id || placed_ns <= recorded_unix_ns);
    if (is_same_build)
        files->installed = file_times_of(&file.status);
    files->state = is_same_build ? MODULE_FOUND : file.build_id ? MODULE_REBUILT : MODULE_MISSING;
    struct binary *binary = is_same_build ? keep_binary(binaries, &file) : NULL;
    close_elf(&file);
    use_binary(binaries, binary, files);
    if (!*id)
        return;
    if (binary)
        try_debug_link(binaries, binary, module->path, files);
    try_path(
        binaries,
        pool_printf(binaries->pool, SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2), id,
        files);
}

/* The client library is loaded only on request, as libdw does: it brings curl and TLS with it. */
static char *download_debug_file(const struct module_identity *module)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (!library) {
        complain("cannot use debuginfod: %s; install libdebuginfod", dlerror());
        return NULL;
    }
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const uint8_t *, int, char **) =
        dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    char *path = NULL;
    void *client = begin();
    if (!client)
        return NULL;
    int descriptor = find(client, module->build_id, module->build_id_size, &path);
    if (descriptor >= 0)
        close(descriptor);
    end(client);
    return path;
}

void find_supplied_files(struct binaries *binaries, const struct module_identity *module,
                         struct module_files *files)
{
    const char *id = build_id_text(binaries->pool, module->build_id, module->build_id_size);
    EACH (supplied, binaries->supplied)
        if (strcmp(supplied->build_id, id) == 0)
            try_path(binaries, supplied->path, id, files);
    if (files->lines || !*id || !binaries->use_debuginfod)
        return;
    char *path = download_debug_file(module);
    if (path)
        try_path(binaries, path, id, files);
    free(path);
}

static void read_symbols(struct binary *binary)
{
    Elf_Data *table = elf_getdata(binary->symbol_table, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            ranges_add(&binary->symbols, symbol.st_value, symbol.st_value + symbol.st_size,
                       symbol.st_name);
    ranges_sort(&binary->symbols);
    binary->symbols_read = true;
}

const char *binary_symbol(struct binary *binary, uint64_t address)
{
    if (!binary->symbols_read)
        read_symbols(binary);
    const struct range *symbol = ranges_find(&binary->symbols, address);
    GElf_Shdr header;
    return symbol && gelf_getshdr(binary->symbol_table, &header)
               ? elf_strptr(binary->elf, header.sh_link, symbol->owner)
               : NULL;
}
