/* The messages for one frame. The lock guards all but `wake`. */
#include "mcp/core/mailbox.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/strlist.h"

struct mcp_mailbox {
	struct mcp_sink sink; /* first, so that a sink is its mailbox */
	pthread_mutex_t lock;
	struct strlist messages;
	size_t taken;
	bool closed;
	int holders;
	int wake;
	void (*done)(void *context);
	void *context;
};

static void
deliver(struct mcp_sink *sink, const char *message)
{
	struct mcp_mailbox *mailbox = (struct mcp_mailbox *)sink;

	pthread_mutex_lock(&mailbox->lock);
	if (message != NULL)
		strlist_add(&mailbox->messages, message);
	else
		mailbox->closed = true;
	pthread_mutex_unlock(&mailbox->lock);
	eventfd_write(mailbox->wake, 1);
}

static void
finish(struct mcp_sink *sink)
{
	deliver(sink, NULL);
	mcp_mailbox_release((struct mcp_mailbox *)sink);
}

struct mcp_mailbox *
mcp_mailbox_new(void (*done)(void *context), void *context)
{
	int wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (wake < 0)
		return NULL;
	struct mcp_mailbox *mailbox = xmalloc(sizeof(*mailbox));
	*mailbox = (struct mcp_mailbox){
		.sink = { deliver, finish },
		.holders = 2,
		.wake = wake,
		.done = done,
		.context = context,
	};
	pthread_mutex_init(&mailbox->lock, NULL);
	return mailbox;
}

void
mcp_mailbox_release(struct mcp_mailbox *mailbox)
{
	pthread_mutex_lock(&mailbox->lock);
	bool last = --mailbox->holders == 0;
	pthread_mutex_unlock(&mailbox->lock);
	if (!last)
		return;
	mailbox->done(mailbox->context);
	strlist_release(&mailbox->messages);
	pthread_mutex_destroy(&mailbox->lock);
	close(mailbox->wake);
	free(mailbox);
}

struct mcp_sink *
mcp_mailbox_sink(struct mcp_mailbox *mailbox)
{
	return &mailbox->sink;
}

bool
mcp_mailbox_is_closed(struct mcp_mailbox *mailbox)
{
	pthread_mutex_lock(&mailbox->lock);
	bool closed = mailbox->closed;
	pthread_mutex_unlock(&mailbox->lock);
	return closed;
}

char *
mcp_mailbox_take(struct mcp_mailbox *mailbox, int fd)
{
	struct pollfd watched[] = {
		{ .fd = mailbox->wake, .events = POLLIN },
		{ .fd = fd, .events = POLLRDHUP },
	};

	for (;;) {
		char *message = NULL;
		eventfd_t count;

		eventfd_read(mailbox->wake, &count);
		pthread_mutex_lock(&mailbox->lock);
		if (mailbox->taken < mailbox->messages.count) {
			message = mailbox->messages.items[mailbox->taken];
			mailbox->messages.items[mailbox->taken++] = NULL;
		}
		bool closed = mailbox->closed;
		pthread_mutex_unlock(&mailbox->lock);
		if (message != NULL || closed || watched[1].revents != 0)
			return message;
		poll(watched, COUNT(watched), -1);
	}
}
