/* Finds the ELF files that describe a module, and makes sure that they are of the same build. */
#ifndef REPORT_SYMBOLS_BINARIES_H
#define REPORT_SYMBOLS_BINARIES_H

#include "report/symbols/lines.h"
#include "report/symbols/source.h"

struct binaries *binaries_open(struct pool *pool, const struct symbol_options *options);
void binaries_close(struct binaries *binaries);

struct module_files {
    enum module_state state;
    struct file_times installed; /* of the file at the recorded path; zeros unless it matches */
    struct line_finder *lines;   /* NULL without debug information */
    struct binary *names;        /* the one with the fullest symbol table, or NULL */
};

/* Looks at the recorded path, beside it and in the system's debug folder. A module with no build
 * id is trusted only if its file has not changed since `recorded_unix_ns`.
 */
void find_installed_files(struct binaries *binaries, const struct module_identity *module,
                          uint64_t recorded_unix_ns, struct module_files *files);

/* Looks where the options say, unless `files` has lines already. */
void find_supplied_files(struct binaries *binaries, const struct module_identity *module,
                         struct module_files *files);

/* The raw name of the function symbol around an address, or NULL. */
const char *binary_symbol(struct binary *binary, uint64_t address);

#endif
