/* The helpers that deal with processes and sockets. */
#include "tests/unit/unit.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/process.h"
#include "common/sockets.h"

TEST(a_listener_is_seen_only_while_it_listens)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
	assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size),
	                 0);
	assert_false(sockets_trusted_listener(ntohs(address.sin_port)));
	assert_int_equal(listen(fd, 1), 0);
	assert_true(sockets_trusted_listener(ntohs(address.sin_port)));
	close(fd);
}

static void
assert_fails(const char *script, double seconds, const char *words)
{
	struct buf out = { 0 };
	struct error error;

	assert_int_equal(
	    process_output((const char *[]){ "sh", "-c", script, NULL },
	                   seconds, &out, &error),
	    -1);
	assert_non_null(strstr(error.message, words));
	buf_release(&out);
}

TEST(a_failure_says_how_the_program_ended)
{
	assert_fails("echo oops >&2; exit 3", 60, "exit status 3: oops");
	assert_fails("kill -TERM $$", 60, "SIGTERM");
	assert_fails("sleep 600", 0.01, "did not finish");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_listener_is_seen_only_while_it_listens),
		cmocka_unit_test(a_failure_says_how_the_program_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
