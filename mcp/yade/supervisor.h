/* The files by which others deal with the supervisor of a managed YADE. */
#ifndef MCP_YADE_SUPERVISOR_H
#define MCP_YADE_SUPERVISOR_H

/* In the session's directory. */
#define SUPERVISOR_LOCK \
	"supervisor" /* locked until SUPERVISOR_EXIT is written */
#define SUPERVISOR_OUTPUT \
	"output.log" /* what YADE prints outside snippets and tasks */
#define SUPERVISOR_EXIT "exit.json"

/*
 * A byte written here stops the session. It is not beside the others, because
 * some shared file systems have no FIFOs. The caller owns the result.
 */
char *supervisor_fifo(const char *session);

#endif
