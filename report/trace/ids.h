/* The ids in records: finding them, collecting them, and numbering a collection afresh. */
#ifndef REPORT_TRACE_IDS_H
#define REPORT_TRACE_IDS_H

#include "report/base/index.h"
#include "report/trace/records.h"

enum id_space { SITE_IDS, OBJECT_IDS, EVENT_IDS, ID_SPACES };

typedef void id_visitor(void *context, enum id_space space, uint32_t *id);

/* Visits each id in a copy of a record from a walk, the record's own among them. */
void visit_ids(union record_buffer *record, id_visitor *visit, void *context);

/* Starts out zeroed. It keeps a bitmap for each block of 64 ids that has a member, so it is small
 * for ids that lie close together, however large they are.
 */
struct id_set {
    struct index numbers; /* of the blocks, by their keys */
    ARRAY(struct id_block) blocks;
    uint32_t latest; /* the block last used */
};

/* Whether it is new. Id 0 is in no set. */
bool id_set_add(struct id_set *set, uint32_t id);
bool id_set_has(struct id_set *set, uint32_t id);

/* Close it when all are added. Each member's rank is then its place from 1, in ascending order: 7,
 * 90 and 4000 have the ranks 1, 2 and 3. Any other id has 0.
 */
void id_set_close(struct id_set *set);
uint32_t id_set_rank(struct id_set *set, uint32_t id);

void id_set_free(struct id_set *set);

#endif
