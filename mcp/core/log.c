/* Levelled logging to standard error. */
#include "mcp/core/log.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"
#include "common/utf8.h"

enum {
	LINE_LIMIT = 2000
};

static const char *const names[] = { "debug", "info", "warning", "error" };

int
mcp_log_set_level(struct mcp_log *log, const char *name, struct error *error)
{
	for (int level = MCP_LOG_DEBUG; level <= MCP_LOG_ERROR; level++) {
		if (strcasecmp(name, names[level - MCP_LOG_DEBUG]) == 0) {
			log->level = level;
			return 0;
		}
	}
	return error_set(error, "invalid_log_level",
	                 "unknown log level \"%s\"; choose debug, info, "
	                 "warning or error",
	                 name);
}

void
mcp_log(const struct mcp_log *log, enum mcp_log_level level, const char *format,
        ...)
{
	struct buf line = { 0 };
	va_list args;

	if (level < log->level)
		return;
	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);

	char *folded = text_shorten(message, LINE_LIMIT);
	buf_printf(&line, "%s: %s: ", program_invocation_short_name,
	           names[level - MCP_LOG_DEBUG]);
	utf8_printable(&line, folded);
	buf_putc(&line, '\n');
	/* One write, so that the lines of different threads do not mix. */
	file_write_fd(STDERR_FILENO, line.data, line.length);
	buf_release(&line);
	free(folded);
	free(message);
}
