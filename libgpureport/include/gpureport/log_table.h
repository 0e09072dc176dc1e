/*
 * Keeps runs in a log table: an SQLite file or a postgresql:// URI, which gpureport_read() reports
 * on. Each function here takes a handle that has been configured and not yet fed; gpureport(3)
 * lists the options. Errors are as in gpureport.h.
 */
#ifndef GPUREPORT_LOG_TABLE_H
#define GPUREPORT_LOG_TABLE_H

#include <gpureport/gpureport.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Makes what the handle is fed from now on a session of `database`, or part of the run that the
 * option "ingest.run" names. Nothing is written before the commit: to give up, free the handle.
 */
GPUREPORT_API int gpureport_ingest_begin(gpureport *report, const char *database);
/*
 * Stores all of it or none, making the file and the tables if need be. Inputs that the run already
 * holds are not stored again, and do not count in *rows_added. Either pointer may be NULL.
 * Unless the option "session" picks one, an export's earlier sessions are stored too, each as a
 * session of its own. A warning counts them; neither pointer does.
 */
GPUREPORT_API int gpureport_ingest_commit(gpureport *report, int64_t *session,
                                          uint64_t *rows_added);

/*
 * Makes the report a list of the sessions that the options select, newest first. After
 * gpureport_build() it can be rendered, or read as the fact table "sessions".
 */
GPUREPORT_API int gpureport_list_sessions(gpureport *report, const char *database);
/* Removes sessions, all or none, as the "prune.*" options say, and lists them in the same way. */
GPUREPORT_API int gpureport_prune(gpureport *report, const char *database);

#ifdef __cplusplus
}
#endif

#endif
