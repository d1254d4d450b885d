/* A lossless encoding that makes records compress well. docs/trace-format.md defines it. */
#ifndef REPORT_TRACE_COLUMNS_H
#define REPORT_TRACE_COLUMNS_H

#include "report/trace/records.h"

#include <stdbool.h>

struct column_encoder *encoder_create(void);
void encoder_destroy(struct column_encoder *encoder);

/* Takes a record of any kind whose size is a multiple of 8, from 8 to CLTAP_MAX_RECORD_SIZE. */
void encoder_add(struct column_encoder *encoder, const struct cltap_record *record);

/* The records added since the last segment, as one that decodes on its own. The caller frees it. */
unsigned char *encoder_take_segment(struct column_encoder *encoder, size_t *size);

/* The segment must outlast the decoder. */
struct column_decoder *decoder_create(const unsigned char *segment, size_t size);

/* NULL at the end, or where the segment is corrupt. The record holds until the next call. */
const struct cltap_record *decoder_next(struct column_decoder *decoder);

/* False if the segment was corrupt. */
bool decoder_destroy(struct column_decoder *decoder);

#endif
