/* The trace file of one process image. docs/trace-format.md describes it for other readers.
 *
 * A file is a header, then chunks. A chunk is a chunk header, then records, then an end mark.
 * records.h defines the records; in a file, most are in one of the short forms below.
 */
#ifndef CLTAP_FORMAT_H
#define CLTAP_FORMAT_H

#include "cltap/records.h"

#include <stddef.h>

#define CLTAP_MAGIC "CLTAPTRC"
#define CLTAP_FILE_SUFFIX ".cltrace"

enum {
    CLTAP_FORMAT_VERSION = 2,
    CLTAP_OLDEST_FORMAT_VERSION = 1,
    /* The header's size, and the unit of every chunk's offset and size. */
    CLTAP_BLOCK_SIZE = 4096,
    CLTAP_CHUNK_MAGIC = 0x4b4e4843,
    /* Stands where the next record's head will go. So a head of zeros is damage, not the end. */
    CLTAP_END_MARK = 0x45450000,
};

enum cltap_option {
    CLTAP_OPTION_HOST_TIMING = 1 << 0,
    CLTAP_OPTION_STACKS = 1 << 1,
    CLTAP_OPTION_HASH = 1 << 2,
    CLTAP_OPTION_REDACTED = 1 << 3,
    CLTAP_OPTION_WATCH = 1 << 4,
    CLTAP_OPTION_SAMPLED_TIMING = 1 << 5,
    CLTAP_OPTION_RING = 1 << 6,
    CLTAP_OPTION_CHANGED = 1 << 7, /* a plan changed the program's calls */
    CLTAP_OPTION_PAUSED = 1 << 8,  /* at some time */
    /* It was cut from a longer run. It opens with the switches that bound what it holds. */
    CLTAP_OPTION_EXCERPT = 1 << 9,
};

/* `cltap start` and `cltap stop` write this file, for the processes that are yet to start. */
#define CLTAP_SWITCH_FILE "recording.txt"
#define CLTAP_SWITCH_ON "on\n"
#define CLTAP_SWITCH_OFF "off\n"

enum cltap_request { CLTAP_NOT_ASKED, CLTAP_ASKED_TO_START, CLTAP_ASKED_TO_STOP };

enum cltap_ending {
    CLTAP_ENDING_NONE, /* still running, killed or crashed */
    CLTAP_ENDING_EXIT,
    CLTAP_ENDING_QUICK_EXIT, /* _exit and its kin */
    CLTAP_ENDING_EXEC,
};

/* In the header, a status from 0 to 255 has this bit too, so that 0 means that none is known. */
enum { CLTAP_HAS_STATUS = 1 << 8, CLTAP_NO_STATUS = -1 };

static inline uint16_t cltap_status_field(int status)
{
    return CLTAP_HAS_STATUS | (status & 0xff);
}

static inline int cltap_status_of(uint16_t field)
{
    return field & CLTAP_HAS_STATUS ? field & 0xff : CLTAP_NO_STATUS;
}

enum cltap_loss {
    CLTAP_LOSS_SIZE_CAP = 1 << 0,
    CLTAP_LOSS_DISK_FULL = 1 << 1,
    CLTAP_LOSS_FILE_LIMIT = 1 << 2, /* ulimit -f */
    CLTAP_LOSS_MEMORY = 1 << 3,
    CLTAP_LOSS_FILE_ERROR = 1 << 4,
    CLTAP_LOSS_SANDBOX = 1 << 5, /* the program forbade the system calls that recording needs */
};

struct cltap_header {
    char magic[8];
    uint32_t version;
    uint32_t options; /* enum cltap_option */
    uint32_t pid;
    uint32_t parent_pid;
    int32_t rank;           /* in an MPI or Slurm job, else -1 */
    uint32_t ending;        /* enum cltap_ending */
    uint64_t start_ns;      /* the first OpenCL call */
    uint64_t start_unix_ns; /* the same moment on CLOCK_REALTIME */
    uint64_t end_ns;        /* 0 until `ending` is set */
    uint64_t start_ticks;   /* field 22 of /proc/PID/stat: tells this process from a reused pid */
    uint8_t boot_id[16];    /* processes that share it share a clock */
    uint64_t dropped_records;
    uint64_t used_bytes;      /* where the last finished chunk ends: a shorter file was cut off */
    uint32_t losses;          /* enum cltap_loss */
    uint16_t exit_status;     /* of this process */
    uint16_t run_status;      /* of the command that `cltap run` started, if that was not 0 */
    uint64_t file_id[2];      /* two files that share it are copies of one; 0 if unknown */
    uint32_t is_sibling_lost; /* set by another process of the run that could not make its file */
    uint32_t request;         /* enum cltap_request; written from outside while the process runs */
    uint64_t spare[17];       /* zeros, for fields to come */
};

enum { CLTAP_MAX_PERIODS = 64 };

/* In a ring, CLTAP_MAX_PERIODS of these follow the header, in no order: the periods of time for
 * which the file has every call, and every definition that those calls need.
 */
struct cltap_period {
    uint64_t begin_ns; /* 0 if the entry is unused */
    uint64_t end_ns;   /* UINT64_MAX for the newest */
};

struct cltap_chunk {
    uint32_t magic;
    uint32_t size;     /* with this header */
    uint64_t sequence; /* counts the file's chunks from 1, in the order that they were begun */
};

/* A short form tells how a record differs from its model: a whole record `distance` bytes before
 * it, in the same chunk. Readers of records.h never see one.
 */
enum cltap_short_kind { CLTAP_SHORT_CALL = 128, CLTAP_SHORT_STAMPS };

enum {
    /* The largest call that has a short form. */
    CLTAP_MAX_SHORTENED_SIZE = 152,
    /* From here on, a call is compared with its model in 32-bit words. */
    CLTAP_FIRST_COMPARED = offsetof(struct cltap_call, own_ns),
};

/* A call with its model's size, kind and site, and a `detail` of its own. Its `own_ns` is 0, and
 * its other words are the model's, except those in `changed`. If none is, it ends before that.
 */
struct cltap_short_call {
    struct cltap_record record;
    uint16_t distance;
    uint16_t event_after; /* of a command: its event, less the model's */
    uint32_t start_after; /* less the model's start */
    uint32_t duration;
    uint32_t changed;  /* a bit for each compared word */
    uint32_t values[]; /* of those words */
};

/* Stamps that were read. Its model is a struct cltap_stamps. */
struct cltap_short_stamps {
    struct cltap_record record;
    uint16_t distance;
    int16_t event_after;  /* less the model's */
    int32_t queued_after; /* less the model's */
    uint32_t submit_after, start_after, end_after;
};

#endif
