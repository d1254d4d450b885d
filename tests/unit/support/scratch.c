#include "tests/unit/support/scratch.h"

#include "report/trace/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static char folder[PATH_MAX], earlier_folder[PATH_MAX];
static int earlier_stderr;

int enter_scratch_folder(void **state)
{
    (void)state;
    setlocale(LC_CTYPE, "C.UTF-8");
    snprintf(folder, sizeof folder, "%s/cltap-test-XXXXXX", scratch_folder());
    return getcwd(earlier_folder, sizeof earlier_folder) && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int remove_folder(const char *path)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int leave_scratch_folder(void **state)
{
    (void)state;
    return chdir(earlier_folder) || remove_folder(folder);
}

static void write_at(const char *path, int flags, size_t offset, const void *bytes, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0644);
    if (descriptor < 0 || pwrite(descriptor, bytes, size, offset) != (ssize_t)size) {
        perror(path);
        abort();
    }
    close(descriptor);
}

void write_whole_file(const char *path, const void *bytes, size_t size)
{
    write_at(path, O_CREAT | O_TRUNC, 0, bytes, size);
}

void patch_file(const char *path, size_t offset, const void *bytes, size_t size)
{
    write_at(path, 0, offset, bytes, size);
}

void begin_capture(void)
{
    int capture = memfd_create("stderr", 0);
    earlier_stderr = dup(STDERR_FILENO);
    dup2(capture, STDERR_FILENO);
    close(capture);
}

const char *end_capture(void)
{
    static char text[4096];
    ssize_t size = pread(STDERR_FILENO, text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    dup2(earlier_stderr, STDERR_FILENO);
    close(earlier_stderr);
    return text;
}
