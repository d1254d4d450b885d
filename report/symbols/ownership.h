/* Whose code a location is. A stack is named after the frame that is most surely the user's. */
#ifndef REPORT_SYMBOLS_OWNERSHIP_H
#define REPORT_SYMBOLS_OWNERSHIP_H

#include "report/symbols/symbols.h"

/* Of native code. The module's path and the location's file may be NULL. */
enum ownership native_ownership(const char *module_path, const struct location *location);

enum ownership script_ownership(const char *file);

/* A folder to put before a redacted script's name, so that script_ownership gives the same for it
 * as for `file`.
 */
const char *script_folder_like(const char *file);

/* The location's ownership, as --own-code and --library-code change it. Sets `used[i]` for each
 * pattern that matches, counting those of --own-code first.
 */
enum ownership chosen_ownership(const struct symbol_options *options, const char *module_path,
                                const struct location *location, bool *used);

#endif
