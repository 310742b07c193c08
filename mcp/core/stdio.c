/*
 * The stdio transport: one message on each line. The calling thread reads and
 * dispatches. Any thread writes, a whole line at a time under a lock. Either
 * descriptor may be a pipe, a file or a socket, blocking or not; its mode is
 * shared with the client and is left alone.
 */
#include "mcp/core/server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/buf.h"
#include "common/text.h"
#include "mcp/core/dispatch.h"

enum {
	CHUNK = 65536
};

struct writer {
	struct mcp_sink sink; /* first, so that the sink is the writer */
	pthread_mutex_t lock;
	int fd;
	atomic_int failure; /* the errno value that ended the output, or 0 */
	int failure_fd;     /* an eventfd that then wakes the reader */
};

struct reader {
	int fd;
	struct mcp_dispatcher *dispatcher;
	struct mcp_peer peer;
	struct writer *writer;
	struct buf line;
	bool oversize; /* if so, the line goes to the outline instead */
	struct mcp_outline outline;
};

/* Returns 0 or an errno value. */
static int
write_all(int fd, const char *bytes, size_t length)
{
	struct pollfd room = { .fd = fd, .events = POLLOUT };

	while (length > 0) {
		ssize_t written = write(fd, bytes, length);

		if (written >= 0) {
			bytes += written;
			length -= (size_t)written;
		} else if (errno == EAGAIN) {
			poll(&room, 1, -1);
		} else if (errno != EINTR) {
			return errno;
		}
	}
	return 0;
}

static void
send_line(struct mcp_sink *sink, const char *message)
{
	struct writer *writer = (struct writer *)sink;
	struct buf line = { 0 };

	buf_puts(&line, message);
	buf_putc(&line, '\n');
	pthread_mutex_lock(&writer->lock);
	if (writer->failure == 0) {
		writer->failure = write_all(writer->fd, line.data, line.length);
		if (writer->failure != 0)
			eventfd_write(writer->failure_fd, 1);
	}
	pthread_mutex_unlock(&writer->lock);
	buf_release(&line);
}

static void
extend_line(struct reader *reader, const char *bytes, size_t length)
{
	struct buf *line = &reader->line;

	if (!reader->oversize && line->length + length > MCP_FRAME_LIMIT) {
		reader->oversize = true;
		reader->outline = (struct mcp_outline){ 0 };
		mcp_outline_add(&reader->outline, line->data, line->length);
		buf_release(line);
	}
	if (reader->oversize)
		mcp_outline_add(&reader->outline, bytes, length);
	else
		buf_add(line, bytes, length);
}

static void
end_line(struct reader *reader)
{
	struct buf *line = &reader->line;
	struct mcp_sink *sink = &reader->writer->sink;

	if (reader->oversize)
		mcp_dispatch_oversize(reader->dispatcher, &reader->peer, sink,
		                      &reader->outline);
	else if (strspn(buf_text(line), TEXT_SPACE) < line->length)
		mcp_dispatch(reader->dispatcher, &reader->peer, sink,
		             line->data, line->length);
	reader->oversize = false;
	buf_release(line);
}

static void
take_chunk(struct reader *reader, const char *p, const char *end)
{
	while (p < end && reader->writer->failure == 0) {
		const char *newline = memchr(p, '\n', (size_t)(end - p));

		extend_line(reader, p, (size_t)((newline ? newline : end) - p));
		if (newline == NULL)
			return;
		end_line(reader);
		p = newline + 1;
	}
}

/* Reads until the input or the output ends. Returns 0 or an errno value. */
static int
read_lines(struct reader *reader)
{
	struct pollfd watched[] = {
		{ .fd = reader->fd, .events = POLLIN },
		{ .fd = reader->writer->failure_fd, .events = POLLIN },
	};
	char chunk[CHUNK];

	while (reader->writer->failure == 0) {
		if (poll(watched, COUNT(watched), -1) < 0 && errno != EINTR)
			return errno;
		if (watched[0].revents == 0)
			continue;

		ssize_t got = read(reader->fd, chunk, sizeof(chunk));
		if (got == 0) {
			end_line(reader);
			break;
		}
		if (got > 0)
			take_chunk(reader, chunk, chunk + got);
		else if (errno != EAGAIN && errno != EINTR)
			return errno;
	}
	return 0;
}

static void
do_nothing(int signal_number)
{
	(void)signal_number;
}

/*
 * Moves the protocol to private descriptors, so that no library or child can
 * read from it or print into it. Returns 0 or an errno value.
 */
static int
take_streams(int *input, int *output)
{
	/* Children would inherit SIG_IGN, but exec resets a handler. */
	struct sigaction action = { .sa_handler = do_nothing,
		                    .sa_flags = SA_RESTART };

	sigaction(SIGPIPE, &action, NULL);
	if ((*input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)) < 0 ||
	    (*output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) < 0)
		return errno;

	/* If standard error is closed, this becomes it and stays open. */
	int null = open("/dev/null", O_RDWR);
	if (null < 0)
		return errno;
	dup2(null, STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (null > STDERR_FILENO)
		close(null);
	return 0;
}

/* Returns an exit status. That the client has gone away is no failure. */
static int
report(const struct mcp_server *server, const char *action, int cause)
{
	if (cause == 0 || cause == EPIPE || cause == ECONNRESET)
		return 0;
	mcp_log(&server->log, MCP_LOG_ERROR, "cannot %s: %s", action,
	        strerror(cause));
	return 1;
}

int
mcp_serve_stdio(const struct mcp_server *server)
{
	struct writer writer = { .sink.send = send_line,
		                 .lock = PTHREAD_MUTEX_INITIALIZER };
	struct reader reader = { .peer = MCP_PEER_INIT, .writer = &writer };
	int cause = take_streams(&reader.fd, &writer.fd);

	if (cause == 0 && (writer.failure_fd = eventfd(0, EFD_CLOEXEC)) < 0)
		cause = errno;
	if (cause != 0)
		return report(server, "use standard input and output", cause);

	reader.dispatcher = mcp_dispatcher_new(server);
	cause = read_lines(&reader);
	if (writer.failure == 0)
		mcp_dispatcher_drain(reader.dispatcher);
	mcp_dispatcher_free(reader.dispatcher);
	buf_release(&reader.line);
	close(writer.failure_fd);
	close(writer.fd);
	close(reader.fd);
	return report(server, "read standard input", cause) |
	       report(server, "write standard output", writer.failure);
}
