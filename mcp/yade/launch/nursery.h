/*
 * A YADE that has loaded once, and forks a child for each row of a sweep.
 * programs/nursery.py is the other half, and describes the messages.
 */
#ifndef MCP_YADE_LAUNCH_NURSERY_H
#define MCP_YADE_LAUNCH_NURSERY_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/strlist.h"

struct nursery {
	pid_t pid;
	int fd; /* takes requests from any process that has it; 0 for none */
};

/* If it cannot be started, rows start their own YADE, and report why not. */
void nursery_open(struct nursery *nursery, const char *yade,
                  const char *directory);

/* Ends it, and any child that still runs. */
void nursery_close(struct nursery *nursery);

/*
 * Has a child forked, and waits for its end; false if none was forked. `status`
 * is as from waitpid(). If `cancel_fd` becomes readable, the child is killed
 * and `stopped` is set. Its `log` is kept within the limit.
 */
bool nursery_run(int fd, const struct strlist *request, const char *log,
                 int cancel_fd, int *status, bool *stopped);

#endif
