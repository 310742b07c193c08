/* The helpers that deal with processes, files and sockets. */
#include "tests/unit/unit.h"

#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/path.h"
#include "common/process.h"
#include "common/sockets.h"
#include "indexer/worker.h"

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

static void
crash(int fd, void *context)
{
	(void)fd, (void)context;
	abort();
}

TEST(a_failure_shows_though_sigchld_was_ignored)
{
	struct worker worker = { .work = crash, .patience = 60 };
	struct error error;

	signal(SIGCHLD, SIG_IGN);
	assert_fails("exit 3", 60, "exit status 3");
	signal(SIGCHLD, SIG_IGN);
	assert_int_equal(worker_run(&worker, &error), -1);
	assert_string_equal(error.code, "crashed");
}

TEST(output_arrives_though_standard_input_is_closed)
{
	struct buf out = { 0 };
	struct error error;
	int input = dup(STDIN_FILENO);

	close(STDIN_FILENO);
	int status = process_output((const char *[]){ "echo", "yes", NULL }, 60,
	                            &out, &error);

	dup2(input, STDIN_FILENO);
	close(input);
	assert_int_equal(status, 0);
	assert_owned_string(buf_detach(&out), "yes\n");
}

TEST(a_copy_is_whole_or_absent)
{
	char directory[] = "/tmp/yade-mcp-test-XXXXXX";
	char *from = path_self(),
	     *to = xasprintf("%s/copy", mkdtemp(directory));
	struct rlimit usual;

	getrlimit(RLIMIT_FSIZE, &usual);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100, usual.rlim_max });
	bool copied = file_copy(from, to, 0600);

	setrlimit(RLIMIT_FSIZE, &usual);
	assert_false(copied);
	assert_false(file_exists(to));
	assert_true(file_copy(from, to, 0600));
	/* A file that was there before is neither replaced nor removed. */
	assert_false(file_copy(from, to, 0600));
	assert_true(file_exists(to));
	file_remove_tree(directory);
	free(to);
	free(from);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_listener_is_seen_only_while_it_listens),
		cmocka_unit_test(a_failure_says_how_the_program_ended),
		cmocka_unit_test(a_failure_shows_though_sigchld_was_ignored),
		cmocka_unit_test(
		    output_arrives_though_standard_input_is_closed),
		cmocka_unit_test(a_copy_is_whole_or_absent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
