/*
 * TCP sockets: listening, and whose are whose. The kernel tells the owners
 * through sock_diag(7); /proc/net/tcp has them too, but takes 10 ms to read.
 */
#include "common/sockets.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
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
is_loopback(int family, const __be32 *address)
{
	if (family == AF_INET)
		return ntohl(address[0]) >> 24 == IN_LOOPBACKNET;
	return memcmp(address, &in6addr_loopback, sizeof(in6addr_loopback)) ==
	       0;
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
	if (is_loopback(socket->idiag_family, socket->id.idiag_src) &&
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

/* One end of a socket, as sock_diag has it; returns the family, or 0. */
static int
read_end(int fd, bool own, __be32 *address, __be16 *port)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} end = { .v6 = { 0 } };
	socklen_t size = sizeof(end);

	if ((own ? getsockname(fd, &end.any, &size)
	         : getpeername(fd, &end.any, &size)) != 0)
		return 0;
	bool v4 = end.any.sa_family == AF_INET;
	memcpy(address,
	       v4 ? (void *)&end.v4.sin_addr : (void *)&end.v6.sin6_addr,
	       v4 ? 4 : 16);
	*port = v4 ? end.v4.sin_port : end.v6.sin6_port;
	return end.any.sa_family;
}

/* A socket that was closed has no owner, and is reported as root's. */
static void
note_owner(const struct inet_diag_msg *socket, void *context)
{
	*(bool *)context = socket->idiag_state == TCP_ESTABLISHED &&
	                   socket->idiag_inode != 0 &&
	                   socket->idiag_uid == geteuid();
}

bool
sockets_peer_is_us(int fd)
{
	struct inet_diag_req_v2 question = {
		.sdiag_protocol = IPPROTO_TCP,
		.id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE },
	};
	struct inet_diag_sockid *id = &question.id;
	bool ours = false;

	question.sdiag_family =
	    (__u8)read_end(fd, false, id->idiag_src, &id->idiag_sport);
	if (question.sdiag_family != 0 &&
	    read_end(fd, true, id->idiag_dst, &id->idiag_dport) != 0)
		ask(&question, 0, note_owner, &ours);
	return ours;
}

static int
listen_at(const struct addrinfo *address)
{
	int fd = socket(address->ai_family,
	                SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
	    on = 1;

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 &&
	    listen(fd, SOMAXCONN) == 0)
		return fd;
	int cause = errno;
	close(fd);
	errno = cause;
	return -1;
}

int
sockets_listen(const char *host, unsigned *port, bool *on_loopback,
               struct error *error)
{
	struct addrinfo *found;
	char service[8];
	__be32 address[4] = { 0 };
	__be16 bound = 0;

	snprintf(service, sizeof(service), "%u", *port);
	int failure = getaddrinfo(
	    strcmp(host, "localhost") == 0 ? "127.0.0.1" : host, service,
	    &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);
	if (failure != 0)
		return error_set(error, "listen_failed",
		                 "cannot listen on %s: %s", host,
		                 gai_strerror(failure));
	int fd = listen_at(found);
	if (fd < 0)
		error_format(error, "listen_failed",
		             "cannot listen on %s, port %u: %s", host, *port,
		             strerror(errno));
	else
		*on_loopback =
		    is_loopback(read_end(fd, true, address, &bound), address);
	*port = ntohs(bound);
	freeaddrinfo(found);
	return fd;
}
