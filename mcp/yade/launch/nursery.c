/* Starting the YADE that rows are forked from, and asking it for one. */
#include "mcp/yade/launch/nursery.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/process.h"
#include "common/wrapper.h"
#include "mcp/yade/launch/inside.h"
#include "mcp/yade/launch/overlay.h"
#include "mcp/yade/store/log_cap.h"

#define END_SECONDS 5

void
nursery_open(struct nursery *nursery, const char *yade, const char *directory)
{
	struct strlist command = { 0 };
	struct error ignored;
	char *library = overlay_library(&ignored);
	char *place = xasprintf(WRAPPER_PLACE "=%s", directory);
	int ends[2];

	*nursery = (struct nursery){ 0 };
	if (library != NULL &&
	    inside_command(yade, "programs.nursery", &command, &ignored) == 0 &&
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
		strlist_add(&command, "--library");
		strlist_add(&command, library);
		strlist_take(&command, NULL);
		struct spawn spawn = {
			.argv = (const char *const *)command.items,
			.environment =
			    (const char *[]){ INSIDE_NO_EXIT, place, NULL },
			.input = ends[1],
		};

		if (process_start(&spawn, &nursery->pid, &ignored) == 0)
			nursery->fd = ends[0];
		else
			close(ends[0]);
		close(ends[1]);
	}
	strlist_release(&command);
	free(place);
	free(library);
}

void
nursery_close(struct nursery *nursery)
{
	int status;

	if (nursery->fd == 0)
		return;
	/* It ends by itself, and a container around it can then unmount. */
	close(nursery->fd);
	if (process_wait(nursery->pid, clock_now() + END_SECONDS, -1,
	                 &status) != PROCESS_ENDED)
		process_kill(nursery->pid);
	*nursery = (struct nursery){ 0 };
}

static bool
send_with(int fd, const struct buf *bytes, int attached)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
		                  .cmsg_level = SOL_SOCKET,
		                  .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = {
		.msg_iov = &(struct iovec){ bytes->data, bytes->length },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	memcpy(CMSG_DATA(&control.header), &attached, sizeof(attached));
	return sendmsg(fd, &message, MSG_NOSIGNAL) > 0;
}

/* Returns the socket on which the answers come, or -1. */
static int
ask(int fd, const struct strlist *request)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return -1;
	struct buf words = { 0 };
	for (size_t i = 0; i < request->count; i++)
		buf_add(&words, request->items[i],
		        strlen(request->items[i]) + 1);
	bool sent = send_with(fd, &words, ends[1]);

	buf_release(&words);
	close(ends[1]);
	if (sent)
		return ends[0];
	close(ends[0]);
	return -1;
}

/* Waits for an answer; false if it is cancelled first. */
static bool
await(int child, int cancel_fd, const char *log, pid_t pid)
{
	struct pollfd watched[] = {
		{ .fd = child, .events = POLLIN },
		{ .fd = cancel_fd, .events = POLLIN },
	};

	while (poll(watched, COUNT(watched), LOG_CAP_LOOK_MS) <= 0)
		log_cap(log, pid);
	return watched[0].revents != 0;
}

bool
nursery_run(int fd, const struct strlist *request, const char *log,
            int cancel_fd, int *status, bool *stopped)
{
	int child = ask(fd, request), pid;
	bool forked = true;

	if (child < 0)
		return false;
	/* Also the end of a child whose nursery dies. */
	*status = SIGKILL;
	*stopped = !await(child, cancel_fd, log, 0);
	if (!*stopped && (forked = read(child, &pid, sizeof(pid)) > 0)) {
		if ((*stopped = !await(child, cancel_fd, log, pid)))
			shutdown(child, SHUT_WR);
		await(child, -1, log, 0);
		log_cap(log, 0);
		recv(child, status, sizeof(*status), 0);
	}
	close(child);
	return forked;
}
