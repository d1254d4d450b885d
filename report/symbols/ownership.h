/* Whose code a location is. A stack is named after the frame that is most surely the user's. */
#ifndef REPORT_SYMBOLS_OWNERSHIP_H
#define REPORT_SYMBOLS_OWNERSHIP_H

#include "report/symbols/symbols.h"

/* A binding or a runtime, as cltap 0.1 knew them. */
bool is_binding_code(const char *module_path, const struct location *location);

/* Both paths may be NULL. The location is of native code. */
enum ownership native_ownership(const char *module_path, const struct location *location);

enum ownership script_ownership(const char *file);

/* A folder that gives any file in it the same script_ownership, to put before a redacted name. */
const char *script_folder_like(const char *file);

/* What --own-code and --library-code make of it, or else its own `ownership`. Sets `used[i]` for
 * each pattern that matches, counting those of --own-code first.
 */
enum ownership chosen_ownership(const struct symbol_options *options, const char *module_path,
                                const struct location *location, bool *used);

#endif
