/*
 * Asking the kernel about sockets, through sock_diag(7). /proc/net/tcp has the
 * same facts, but takes 10 ms to read.
 */
#include "common/sockets.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef void visitor(const struct inet_diag_msg *socket, void *context);

/* Visits the answers in one datagram; false once there are no more. */
static bool
receive(int fd, visitor *visit, void *context)
{
	_Alignas(struct nlmsghdr) char bytes[16384];
	ssize_t left = recv(fd, bytes, sizeof(bytes), 0);
	bool more = false;

	for (struct nlmsghdr *message = (struct nlmsghdr *)bytes;
	     left > 0 && NLMSG_OK(message, (size_t)left);
	     message = NLMSG_NEXT(message, left)) {
		if (message->nlmsg_type != SOCK_DIAG_BY_FAMILY)
			return false;
		visit(NLMSG_DATA(message), context);
		more = message->nlmsg_flags & NLM_F_MULTI;
	}
	return more;
}

static void
ask(const struct inet_diag_req_v2 *question, unsigned short flags,
    visitor *visit, void *context)
{
	struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 question;
	} request = {
		{ .nlmsg_len = sizeof(request),
		  .nlmsg_type = SOCK_DIAG_BY_FAMILY,
		  .nlmsg_flags = NLM_F_REQUEST | flags },
		*question,
	};
	int fd =
	    socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);

	if (fd < 0)
		return;
	if (send(fd, &request, sizeof(request), 0) == sizeof(request))
		while (receive(fd, visit, context))
			continue;
	close(fd);
}

static bool
is_loopback(const struct inet_diag_msg *socket)
{
	if (socket->idiag_family == AF_INET)
		return ntohl(socket->id.idiag_src[0]) >> 24 == IN_LOOPBACKNET;
	return memcmp(socket->id.idiag_src, &in6addr_loopback,
	              sizeof(in6addr_loopback)) == 0;
}

struct listeners {
	unsigned port;
	int trusted, others;
};

static void
count_listener(const struct inet_diag_msg *socket, void *context)
{
	struct listeners *listeners = context;

	if (ntohs(socket->id.idiag_sport) != listeners->port)
		return;
	if (is_loopback(socket) &&
	    (socket->idiag_uid == 0 || socket->idiag_uid == geteuid()))
		listeners->trusted++;
	else
		listeners->others++;
}

bool
sockets_trusted_listener(unsigned port)
{
	struct listeners listeners = { .port = port };
	struct inet_diag_req_v2 question = {
		.sdiag_family = AF_INET,
		.sdiag_protocol = IPPROTO_TCP,
		.idiag_states = 1 << TCP_LISTEN,
	};

	ask(&question, NLM_F_DUMP, count_listener, &listeners);
	question.sdiag_family = AF_INET6;
	ask(&question, NLM_F_DUMP, count_listener, &listeners);
	return listeners.trusted > 0 && listeners.others == 0;
}
