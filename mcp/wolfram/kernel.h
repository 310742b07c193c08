/* The server's one kernel, started on demand and shared by all threads. */
#ifndef MCP_WOLFRAM_KERNEL_H
#define MCP_WOLFRAM_KERNEL_H

#include "common/json.h"
#include "mcp/wolfram/child.h"

struct kernel;

/* `named` is the value of --kernel, or null. It is borrowed for good. */
struct kernel *kernel_new(const char *named);
void kernel_free(struct kernel *kernel);

/*
 * Waits for the kernel to be free and starts it if need be. After success the
 * caller may use kernel_run() and must call kernel_leave().
 */
int kernel_enter(struct kernel *kernel, int cancel_fd, struct error *error);
void kernel_leave(struct kernel *kernel, const struct error *failure);

bool kernel_is_mathics(const struct kernel *kernel);

/* Whether the kernel was replaced unasked since the last such question. */
bool kernel_take_loss(struct kernel *kernel);

/* As child_run(). */
int kernel_run(struct kernel *kernel, const struct job *job, int cancel_fd,
               struct frame *frame, struct error *error);

/*
 * Ends the running call, if any, ahead of those that wait. The kernel is
 * replaced if `restart` says so, or if it did not survive. Adds `restarted`
 * and `note` to the reply.
 */
int kernel_control(struct kernel *kernel, bool restart, int cancel_fd,
                   cJSON *reply, struct error *error);

/* These add to a reply, and never wait for a call. */
void kernel_describe(struct kernel *kernel, cJSON *reply);
void kernel_describe_search(struct kernel *kernel, cJSON *reply);

#endif
