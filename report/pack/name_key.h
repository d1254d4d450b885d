/* The sender's key to a redacted pack: which name, such as kernel-3, stands for which. */
#ifndef REPORT_PACK_NAME_KEY_H
#define REPORT_PACK_NAME_KEY_H

#include <stdbool.h>

/* Goes on from the key at `path` if there is one, so that packs made with it agree. NULL, after
 * complaining, if that file is something else.
 */
struct name_key *key_open(const char *path);
void key_close(struct name_key *key);

/* KIND-N, the same each time for the same original. It lasts as long as the key. */
const char *key_replace(struct name_key *key, const char *kind, const char *original);

/* Readable by its owner alone. False after complaining. */
bool key_save(struct name_key *key);

#endif
