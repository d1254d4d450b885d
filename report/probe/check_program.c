#include "report/probe/checkup.h"

#include "report/base/numbers.h"
#include "report/base/text.h"
#include "report/probe/executable.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SUBJECT "Program"
#define PROBLEM(remedy, ...) add_check(checkup, HEALTH_PROBLEM, SUBJECT, remedy, __VA_ARGS__)
#define WARNING(remedy, ...) add_check(checkup, HEALTH_WARNING, SUBJECT, remedy, __VA_ARGS__)

/* Both are the kernel's limits. */
enum { MAX_INTERPRETERS = 4, MAX_FIRST_LINE = 256 };

static bool is_runnable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* NULL after adding the problem. */
static const char *locate(struct checkup *checkup, const char *name)
{
    struct pool *pool = checkup->pool;
    if (strchr(name, '/')) {
        if (is_runnable(name))
            return name;
        PROBLEM(errno == EACCES ? "Check its permissions: chmod +x" : "Check the path.",
                "cannot run %s: %s", name, strerror(errno));
        return NULL;
    }
    char *folders = pool_printf(pool, "%s", text_or(getenv("PATH"), "/bin:/usr/bin"));
    for (char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = pool_printf(pool, "%s/%s", *folder ? folder : ".", name);
        if (is_runnable(path))
            return path;
    }
    PROBLEM(is_runnable(name) ? pool_printf(pool, "Write ./%s for the one in this folder.", name)
                              : "Give its path.",
            "%s is not in PATH", name);
    return NULL;
}

/* Of the text after "#!". `env` only passes on to the first word that is no option or setting. */
static const char *interpreter_of(char *line)
{
    char *rest, *word = strtok_r(line, " \t\n", &rest);
    if (!word || strcmp(basename(word), "env") != 0)
        return word;
    for (char *next; (next = strtok_r(NULL, " \t\n", &rest));) {
        if (strcmp(next, "-u") == 0 || strcmp(next, "-C") == 0)
            strtok_r(NULL, " \t\n", &rest);
        else if (*next != '-' && !strchr(next, '='))
            return next;
    }
    return word;
}

static void check_privileges(struct checkup *checkup, const char *path)
{
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return;
    bool sets_user = status.st_mode & S_ISUID;
    bool sets_group = status.st_mode & S_ISGID && status.st_mode & S_IXGRP;
    bool has_capabilities = getxattr(path, "security.capability", NULL, 0) > 0;
    bool gains = (sets_user && status.st_uid != getuid()) ||
                 (sets_group && status.st_gid != getgid()) || (has_capabilities && getuid() != 0);
    const char *what = sets_user ? "is setuid" : sets_group ? "is setgid" : "has capabilities";
    const char *remedy = "Record a copy of it: cp drops the privileges.";
    if (gains)
        PROBLEM(remedy, "%s %s, so the system ignores LD_PRELOAD for it", path, what);
    else if (sets_user || sets_group || has_capabilities)
        WARNING(remedy, "%s %s: you can record it, but for other users LD_PRELOAD is ignored", path,
                what);
}

static const char *machine_name(int machine)
{
    static const char *const names[] = {
        [EM_386] = "x86",         [EM_X86_64] = "x86-64", [EM_ARM] = "ARM",
        [EM_AARCH64] = "AArch64", [EM_PPC64] = "POWER",   [EM_S390] = "s390",
        [EM_RISCV] = "RISC-V"};
    bool is_listed = (size_t)machine < COUNT_OF(names) && names[machine];
    return is_listed ? names[machine] : "another machine";
}

static const char *linked_loader_remedy(const struct executable *program)
{
    if (!program->loader_has_layers)
        return "That loader has no layers either: link the program with -lOpenCL.";
    if (program->may_confine_itself)
        return "Link it with -lOpenCL, or record it with 'cltap run --via layer'. A layer cannot "
               "see the program set a seccomp filter, a user or a root, as this one may: a filter "
               "could then kill it, and the others can end the recording.";
    return "Record it with 'cltap run --via layer'.";
}

static bool check_linking(struct checkup *checkup, const char *path,
                          const struct executable *program)
{
    struct executable self;
    if (read_executable(checkup->pool, "/proc/self/exe", &self) &&
        (program->bits != self.bits || program->machine != self.machine ||
         program->is_big_endian != self.is_big_endian))
        PROBLEM("Build it for this machine, or preload a libcltap.so that was built for its own.",
                "%s is a %d-bit program for %s, and this cltap is %d-bit for %s", path,
                program->bits, machine_name(program->machine), self.bits,
                machine_name(self.machine));
    else if (!program->interpreter)
        PROBLEM("Link it without -static. If it only starts the OpenCL program, check that one.",
                "%s is statically linked, so nothing can be preloaded into it", path);
    else if (strstr(program->interpreter, "ld-musl"))
        PROBLEM("Build it against glibc.", "%s uses musl, and libcltap.so needs glibc", path);
    else if (access(program->interpreter, F_OK) != 0)
        PROBLEM("Run it on the system that it was built for.",
                "%s needs the dynamic linker %s, which is missing", path, program->interpreter);
    else if (program->holds_loader)
        PROBLEM(linked_loader_remedy(program),
                "%s has an OpenCL loader statically linked in, so its calls pass the preload by",
                path);
    else
        return true;
    return false;
}

static void check_sanitizer(struct checkup *checkup, const char *path,
                            const struct executable *program)
{
    if (program->sanitizer_library && strstr(program->sanitizer_library, "asan"))
        WARNING("For true times, build it without -fsanitize. If it will not start, set "
                "ASAN_OPTIONS=verify_asan_link_order=0.",
                "%s uses the %s runtime, which slows the host and wants to be loaded first", path,
                program->sanitizer);
    else if (program->sanitizer)
        WARNING("For true times, build it without -fsanitize.",
                "%s uses the %s runtime, which slows the host and may report on libcltap.so", path,
                program->sanitizer);
}

static void check_executable(struct checkup *checkup, const char *path, bool is_interpreter)
{
    struct executable program;
    if (!read_executable(checkup->pool, path, &program)) {
        PROBLEM("Build or copy it again.", "%s is damaged, or is no executable", path);
        return;
    }
    if (!check_linking(checkup, path, &program))
        return;
    add_check(checkup, HEALTH_OK, SUBJECT, NULL, "%s is dynamically linked, %s%s", path,
              program.opencl_library ? "with " : "and can reach OpenCL by a library or dlopen",
              text_or(program.opencl_library, ""));
    check_sanitizer(checkup, path, &program);
    if (!program.has_debug_information && !is_interpreter)
        WARNING("Build it with -g, or give its debug file to 'cltap report --symbols'.",
                "%s has no debug information, so findings will name no lines", path);
}

/* Gives the name of the interpreter to check next, if there is one. */
static const char *check_file(struct checkup *checkup, const char *path, bool is_interpreter)
{
    char *start = POOL_ARRAY(checkup->pool, char, MAX_FIRST_LINE);
    FILE *file = fopen(path, "re");
    if (!file) {
        WARNING(NULL, "cannot read %s to check how it is linked: %s", path, strerror(errno));
        check_privileges(checkup, path);
        return NULL;
    }
    size_t length = fread(start, 1, MAX_FIRST_LINE - 1, file);
    fclose(file);
    if (strncmp(start, ELFMAG, SELFMAG) == 0 || strlen(start) < length) {
        check_executable(checkup, path, is_interpreter);
        check_privileges(checkup, path);
        return NULL;
    }
    start[strcspn(start, "\n")] = '\0';
    const char *named = strncmp(start, "#!", 2) == 0 ? interpreter_of(start + 2) : NULL;
    if (named && strchr(named, '\r')) {
        PROBLEM("Convert it with dos2unix.", "%s has Windows line endings, so it cannot start",
                path);
        return NULL;
    }
    named = text_or(named, "/bin/sh");
    add_check(checkup, HEALTH_OK, SUBJECT, NULL,
              "%s is a script for %s; what it starts is not checked", path, named);
    return named;
}

void check_program(struct checkup *checkup, const char *name)
{
    for (int depth = 0; name; depth++) {
        if (depth > MAX_INTERPRETERS) {
            PROBLEM("Check their #! lines.", "scripts name each other as interpreters");
            return;
        }
        const char *path = locate(checkup, name);
        name = path ? check_file(checkup, path, depth > 0) : NULL;
    }
}
