/* Turns a recorded call site into module, function, file and line. */
#ifndef REPORT_SYMBOLS_SYMBOLS_H
#define REPORT_SYMBOLS_SYMBOLS_H

#include "report/trace/trace.h"

#include <stdio.h>

struct symbol_options {
    ARRAY(const char *) folders; /* searched by build id, at any depth */
    bool use_debuginfod;
    ARRAY(const char *) own_code, library_code; /* patterns of files, modules or functions */
};

struct module_identity {
    const char *path; /* raw, as recorded; NULL if unknown */
    uint8_t build_id[CLTAP_MAX_BUILD_ID];
    size_t build_id_size;
};

/* Orders two struct module_identity, for qsort. */
int compare_identities(const void *left, const void *right);

/* Whose code it is, in rising order of how likely the user is to edit it. */
enum ownership {
    CODE_OF_BINDING,    /* or of a runtime: opencl.hpp, pyopencl, libc */
    CODE_OF_LIBRARY,    /* installed on the system, or by a package manager */
    CODE_WITHOUT_LINES, /* the user's, built without debug information */
    CODE_OF_USER,
    CODE_CHOSEN, /* by --own-code */
};

/* Strings are printable, NULL when unknown, and last until symbols_close. */
struct location {
    const char *module; /* the file's name, without its folder */
    const char *function;
    const char *file; /* absolute where the debug information allows */
    uint32_t line;
    uint64_t address; /* within the call instruction, as addr2line takes it */
    /* A source file with later times is not the one that ran; NULL if none can be trusted. */
    const struct file_times *source_limits;
    enum ownership ownership;
    bool is_binding; /* in a binding or a runtime, whatever the options say */
};

enum { MAX_INLINED_LOCATIONS = 8 };

struct symbols *symbols_open(const struct trace *trace, const struct symbol_options *options);
void symbols_close(struct symbols *symbols);

/* One for each path and build id, however many processes loaded it. NULL is the unknown module. */
struct module *symbols_module(struct symbols *symbols, const struct module_identity *identity);

const struct module_identity *symbols_identity(const struct module *module);

/* A function of a script, as a module of its own whose addresses are lines. Takes raw texts. */
struct module *symbols_script(struct symbols *symbols, const char *file, const char *function);
bool symbols_is_script(const struct module *module);

/* The call before a return address, then each function that it was inlined into: at least one
 * location. Of a deeper nest than MAX_INLINED_LOCATIONS, bindings are left out first.
 */
struct resolved_call {
    const struct location *locations;
    size_t count;
};

struct resolved_call symbols_call(struct symbols *symbols, struct module *module,
                                  uint64_t return_address);

/* Says that a report would have shown the line of a call in this module, which has none. */
void symbols_note_lack(struct symbols *symbols, struct module *module);

/* Says that the script frames of this interpreter are missing from a stack. */
void symbols_note_unread_scripts(struct symbols *symbols, struct module *interpreter);

/* Finds the module and the call, and notes any lack. Returns how many locations it filled in. */
size_t symbols_resolve(struct symbols *symbols, const struct module_identity *module,
                       uint64_t return_address, struct location locations[MAX_INLINED_LOCATIONS]);

/* What is at a module's recorded path, or was when its sites were packed or saved. */
enum module_state { MODULE_FOUND, MODULE_MISSING, MODULE_REBUILT, MODULE_STATE_COUNT };
enum module_state symbols_module_state(struct symbols *symbols,
                                       const struct module_identity *module);

/* Writes a table of sites for the run's folder: the calls resolved so far whose modules are here,
 * added to the `earlier` table's text. It opens no file.
 */
void symbols_write_table(struct symbols *symbols, const char *earlier, FILE *out);

/* Sentences on what kept calls from having their lines, with the remedy; NULL after the last. */
const char *symbols_note(const struct symbols *symbols, size_t index);

#endif
