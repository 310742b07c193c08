/* What the programs' command lines have in common. */
#include "common/cli.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>

#include "common/text.h"
#include "common/utf8.h"
#include "common/version.h"

static void warn(const char *format, va_list args) PRINTF_LIKE(1, 0);

static void
warn(const char *format, va_list args)
{
	char *message = xvasprintf(format, args);
	struct buf safe = { 0 };

	utf8_printable(&safe, message);
	fflush(stdout);
	fprintf(stderr, "%s: %s\n", program_invocation_short_name,
	        buf_text(&safe));
	buf_release(&safe);
	free(message);
}

void
cli_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	warn(format, args);
	va_end(args);
}

static _Noreturn void
point_to_help(void)
{
	fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
	exit(CLI_TROUBLE);
}

void
cli_misuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	warn(format, args);
	va_end(args);
	point_to_help();
}

void
cli_common_option(int option, const char *usage)
{
	if (option == 'h')
		fputs(usage, stdout);
	else if (option == 'v')
		printf("%s %s\n", program_invocation_short_name,
		       PROJECT_VERSION);
	else
		point_to_help();
	exit(cli_finish(0));
}

long
cli_integer(const char *option, const char *text, long min, long max)
{
	long value;

	if (!text_to_long(text, min, max, &value))
		cli_misuse(
		    "%s takes a whole number from %ld to %ld, not \"%s\"",
		    option, min, max, text);
	return value;
}

void
cli_print_json(const cJSON *value)
{
	char *text = json_print(value);

	puts(text);
	free(text);
}

static void
outline(struct buf *out, const cJSON *container, int depth)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, container) {
		bool nested = cJSON_IsObject(item)
		                  ? item->child != NULL
		                  : cJSON_IsObject(item->child);
		char *value = nested ? NULL
		              : cJSON_IsString(item)
		                  ? xstrdup(item->valuestring)
		                  : json_print(item);

		buf_printf(out, "%*s%s%s%s%s\n", 2 * depth, "",
		           item->string ? item->string : "-",
		           item->string ? ":" : "", value ? " " : "",
		           value ? value : "");
		if (nested)
			outline(out, item, depth + 1);
		free(value);
	}
}

int
cli_print_reply(const cJSON *reply, bool json)
{
	const char *message = json_string(json_get(reply, "error"), "message");
	struct buf text = { 0 }, safe = { 0 };

	outline(&text, json_get(reply, "data"), 0);
	utf8_printable(&safe, buf_text(&text));
	if (json)
		cli_print_json(reply);
	else
		fputs(buf_text(&safe), stdout);
	if (message != NULL)
		cli_warn("%s", message);
	buf_release(&safe);
	buf_release(&text);
	return json_true(reply, "ok") ? 0 : CLI_TROUBLE;
}

int
cli_catch_interrupt(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

void
cli_release_hangup(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

bool
cli_interrupted(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
}

int
cli_finish(int status)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	cli_warn("cannot write the output: %s", strerror(errno));
	return CLI_TROUBLE;
}
