/* Which folder a run's traces go to. */
#ifndef INTERPOSE_TRACE_FOLDER_H
#define INTERPOSE_TRACE_FOLDER_H

/* Its absolute path, made if it can be. A failure shows when a file is created there. */
const char *run_folder(void);

#endif
