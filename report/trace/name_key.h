/* The sender's key to a redacted pack: which name, such as kernel-3, stands for which. */
#ifndef REPORT_TRACE_NAME_KEY_H
#define REPORT_TRACE_NAME_KEY_H

#include <stdbool.h>

/* Reads the key at `path`, so that packs made with it use the same names; or begins a new one if
 * there is no such file. NULL, after complaining, if the file is not a key.
 */
struct name_key *key_open(const char *path);
void key_close(struct name_key *key);

/* KIND-N, the same each time for the same original. It lasts as long as the key. */
const char *key_replace(struct name_key *key, const char *kind, const char *original);

/* NULL if it is no replacement. */
const char *key_original(const struct name_key *key, const char *replacement);

/* A random name for the key, by which a pack tells its own from another's. An old key has none. */
const char *key_id(const struct name_key *key);

/* Whether it is the key that a pack names. True also if either is too old to have an id. */
bool key_fits(const struct name_key *key, const char *packs_key_id);

/* Readable by its owner alone. False after complaining. */
bool key_save(struct name_key *key);

#endif
