#include "report/probe/executable.h"

#include "report/base/numbers.h"
#include "report/trace/files.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *library, *symbol;
} sanitizers[] = {
    {"AddressSanitizer", "asan", "__asan_init"}, {"ThreadSanitizer", "tsan", "__tsan_init"},
    {"MemorySanitizer", "msan", "__msan_init"},  {"HWAddressSanitizer", "hwasan", "__hwasan_init"},
    {"LeakSanitizer", "lsan", "__lsan_init"},
};
enum { SANITIZER_COUNT = COUNT_OF(sanitizers) };

static void note_library(struct pool *pool, const char *name, struct executable *executable)
{
    if (strstr(name, "OpenCL") || strstr(name, "mali.so") || strstr(name, "PVROCL"))
        executable->opencl_library = pool_printf(pool, "%s", name);
    for (int i = 0; i < SANITIZER_COUNT; i++) {
        if (strstr(name, pool_printf(pool, "lib%s.so", sanitizers[i].library)) ||
            strstr(name, pool_printf(pool, "libclang_rt.%s", sanitizers[i].library))) {
            executable->sanitizer = sanitizers[i].name;
            executable->sanitizer_library = pool_printf(pool, "%s", name);
        }
    }
}

static void read_libraries(struct pool *pool, Elf *elf, Elf_Data *data, size_t strings,
                           struct executable *executable)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
        if (name)
            note_library(pool, name, executable);
    }
}

/* AddressSanitizer's runtime holds LeakSanitizer's, so the earliest in the table wins. */
static void find_linked_sanitizer(Elf *elf, Elf_Data *data, size_t strings,
                                  struct executable *executable)
{
    GElf_Sym symbol;
    for (int kind = 0; kind < SANITIZER_COUNT && !executable->sanitizer; kind++) {
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, strings, symbol.st_name);
            if (name && symbol.st_shndx != SHN_UNDEF && strcmp(name, sanitizers[kind].symbol) == 0)
                executable->sanitizer = sanitizers[kind].name;
        }
    }
}

static bool imports_confinement(Elf *elf, Elf_Data *data, size_t strings)
{
    static const char *const functions[] = {"seccomp_load", "prctl", "setuid", "setresuid",
                                            "chroot"};
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        for (size_t j = 0; name && j < COUNT_OF(functions); j++)
            if (strcmp(name, functions[j]) == 0)
                return true;
    }
    return false;
}

static bool holds_text(const Elf_Data *data, const char *text)
{
    return data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text) + 1);
}

static void read_sections(struct pool *pool, Elf *elf, struct executable *executable)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        Elf_Data *data = elf_getdata(section, NULL);
        if (!name || !data)
            continue;
        if (header.sh_type == SHT_DYNAMIC)
            read_libraries(pool, elf, data, header.sh_link, executable);
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
            find_linked_sanitizer(elf, data, header.sh_link, executable);
        if (header.sh_type == SHT_DYNSYM)
            executable->may_confine_itself = imports_confinement(elf, data, header.sh_link);
        if (strstr(name, "debug_line") || strcmp(name, ".gnu_debuglink") == 0)
            executable->has_debug_information = true;
        /* Strings outlast stripping, and only a loader asks drivers for these two functions. */
        if (strcmp(name, ".rodata") == 0) {
            executable->holds_loader = holds_text(data, "clIcdGetPlatformIDsKHR") &&
                                       holds_text(data, "clGetExtensionFunctionAddress");
            executable->loader_has_layers = holds_text(data, "OPENCL_LAYERS");
        }
    }
    /* A program that holds a loader has no need to link another. */
    executable->holds_loader &= !executable->opencl_library;
}

static bool read_elf(struct pool *pool, Elf *elf, struct executable *executable)
{
    GElf_Ehdr header;
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    if (!bytes || !gelf_getehdr(elf, &header) ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return false;
    executable->bits = header.e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64;
    executable->is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    executable->machine = header.e_machine;
    for (int i = 0; i < header.e_phnum; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, i, &segment) ||
            (segment.p_filesz &&
             (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)))
            return false;
        if (segment.p_type == PT_INTERP && segment.p_filesz && segment.p_filesz < 4096)
            executable->interpreter =
                pool_printf(pool, "%.*s", (int)segment.p_filesz, bytes + segment.p_offset);
    }
    read_sections(pool, elf, executable);
    return true;
}

bool read_executable(struct pool *pool, const char *path, struct executable *executable)
{
    const char *problem;
    *executable = (struct executable){0};
    int descriptor = open_regular_file(path, &problem);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool is_whole = elf_kind(elf) == ELF_K_ELF && read_elf(pool, elf, executable);
    elf_end(elf);
    close(descriptor);
    return is_whole;
}
