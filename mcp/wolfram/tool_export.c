/*
 * mathematica_export: write a value to a file. The kernel only ever writes in
 * a scratch directory; the user's file is replaced last, and whole.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "common/path.h"
#include "common/text.h"
#include "mcp/wolfram/answer.h"
#include "mcp/wolfram/driver.h"
#include "mcp/wolfram/picture.h"
#include "mcp/wolfram/tools.h"
#include "mcp/wolfram/value.h"

#define INLINE_LIMIT (3 << 20) /* bytes of a PNG that the reply carries */

static const char *const formats[] = { "png", "svg",  "pdf", "csv",
	                               "txt", "json", "tex", NULL };

/* In the same order: Wolfram's name, and the driver's finisher for Mathics3. */
static const struct writer {
	const char *native, *finish;
} writers[] = {
	{ "PNG", "picture" }, { "SVG", "picture" }, { "PDF", "picture" },
	{ "CSV", "tree" },    { "Text", "txt" },    { "JSON", "tree" },
	{ "TeX", "tex" },
};

struct order {
	const char *format;
	const struct writer *writer;
	struct size size;
	bool mathics;
	char *path, *scratch;
	struct buf bytes;
};

/* In a shared /tmp, someone else may have made the usual directory first. */
static char *
default_path(const char *format)
{
	char *directory = xasprintf("%s/mathematica-mcp", path_temporary());
	time_t now = time(NULL);
	struct stat info;
	struct tm parts;
	char stamp[32];

	mkdir(directory, 0700);
	if (lstat(directory, &info) == 0 && info.st_uid != geteuid()) {
		free(directory);
		directory = path_home(".cache/mathematica-mcp");
	}
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S",
	         localtime_r(&now, &parts));
	char *path = xasprintf("%s/mathematica-export-%s-%06x.%s", directory,
	                       stamp, arc4random_uniform(1 << 24), format);

	free(directory);
	return path;
}

/* A link is followed, so that its target is replaced and not the link. */
static char *
choose_path(const char *given, const char *format)
{
	if (given == NULL || *given == '\0')
		return default_path(format);
	char *path = text_starts(given, "~/") ? path_home(given + 2)
	                                      : path_absolute(given);
	char *real = realpath(path, NULL);

	if (real == NULL)
		return path;
	free(path);
	return real;
}

static void
add_side(struct buf *out, int pixels, const char *after)
{
	if (pixels > 0)
		buf_printf(out, "%d%s", pixels, after);
	else
		buf_printf(out, "Automatic%s", after);
}

static char *
finisher(const struct order *order)
{
	struct buf out = { 0 };

	buf_puts(&out, order->mathics ? order->writer->finish : "native");
	if (order->mathics && !text_equal(out.data, "picture"))
		return buf_detach(&out);
	buf_putc(&out, '[');
	driver_quote(&out, order->scratch);
	if (order->mathics) {
		buf_printf(&out, ", \"%s\"]", order->format);
	} else {
		buf_printf(&out, ", \"%s\", {", order->writer->native);
		add_side(&out, order->size.width, ", ");
		add_side(&out, order->size.height, "}]");
	}
	return buf_detach(&out);
}

static int
collect(struct order *order, const struct buf *data, struct error *error)
{
	const char *finish = order->writer->finish;

	if (order->mathics && text_equal(finish, "tree"))
		return wolfram_write(data, order->format, &order->bytes, error);
	if (order->mathics && !text_equal(finish, "picture")) {
		buf_add(&order->bytes, buf_text(data), data->length);
		return 0;
	}
	if (file_read(order->scratch, FRAME_DATA_LIMIT, &order->bytes, error) !=
	    0)
		return error_set(error, "evaluation_failed",
		                 "The kernel wrote no usable file: %s",
		                 error->message);
	if (!order->mathics)
		return 0;
	return picture_convert(&order->bytes, order->format, order->size,
	                       order->scratch, error);
}

static int
store(const struct order *order, struct error *error)
{
	struct stat old;
	bool exists = stat(order->path, &old) == 0;

	if (order->bytes.length == 0)
		return error_set(
		    error, "evaluation_failed",
		    "The value gives an empty file, so nothing was written.");
	if (exists && !S_ISREG(old.st_mode))
		return error_set(
		    error, "filesystem_error",
		    "%s is not a regular file. Give another file_path.",
		    order->path);
	char *directory = path_directory(order->path);
	int status = file_make_directory(directory, 0777, error);

	free(directory);
	if (status != 0 ||
	    file_write(order->path, order->bytes.data, order->bytes.length,
	               exists ? old.st_mode & 0777 : 0666, error) != 0)
		return error_set(error, "filesystem_error", "%s",
		                 error->message);
	return 0;
}

static void
report(struct mcp_call *call, const struct order *order, cJSON *reply)
{
	struct size size = order->size;

	if (text_equal(order->format, "png") &&
	    picture_png_size(&order->bytes, &size)) {
		if (order->bytes.length <= INLINE_LIMIT)
			mcp_call_add_image(call, "image/png", order->bytes.data,
			                   order->bytes.length);
		else
			json_set_bool(reply, "truncated", true);
	}
	json_set_string(reply, "path", order->path);
	json_set_string(reply, "format", order->format);
	json_set(reply, "width",
	         size.width > 0 ? cJSON_CreateNumber(size.width)
	                        : cJSON_CreateNull());
	json_set(reply, "height",
	         size.height > 0 ? cJSON_CreateNumber(size.height)
	                         : cJSON_CreateNull());
	json_set_number(reply, "bytes", (double)order->bytes.length);
}

static cJSON *
produce(struct mcp_call *call, const cJSON *args, struct order *order)
{
	struct kernel *kernel = mcp_call_context(call);
	struct frame frame = { 0 };
	struct error error;

	if (kernel_enter(kernel, mcp_call_cancel_fd(call), &error) != 0)
		return answer_error(&error);
	order->mathics = kernel_is_mathics(kernel);
	char *finish = finisher(order);
	struct job job = { json_string(args, "code"), finish,
		           answer_seconds(args) };
	cJSON *reply = answer_run(call, &job, &frame);

	if (json_true(reply, "ok") && !mcp_call_cancelled(call)) {
		if (collect(order, &frame.parts[FRAME_DATA], &error) != 0 ||
		    store(order, &error) != 0)
			answer_fail(reply, &error);
		else
			report(call, order, reply);
	}
	frame_release(&frame);
	free(finish);
	return reply;
}

static cJSON *
run(struct mcp_call *call, const cJSON *args)
{
	struct order order = {
		.format = json_string(args, "format"),
		.writer = writers,
		.size = { (int)json_number(args, "width", 0),
		          (int)json_number(args, "height", 0) },
	};
	char *directory =
	    xasprintf("%s/mathematica-mcp.XXXXXX", path_temporary());
	struct error error;

	if (mkdtemp(directory) == NULL) {
		error_format(&error, "filesystem_error",
		             "Cannot write in %s: %s. Set TMPDIR.",
		             path_temporary(), strerror(errno));
		free(directory);
		return answer_error(&error);
	}
	for (size_t i = 0; i < COUNT(writers); i++)
		if (text_equal(formats[i], order.format))
			order.writer = &writers[i];
	order.scratch = xasprintf("%s/export.%s", directory, order.format);
	order.path = choose_path(json_string(args, "file_path"), order.format);
	cJSON *reply = produce(call, args, &order);

	file_remove_tree(directory);
	buf_release(&order.bytes);
	free(order.path);
	free(order.scratch);
	free(directory);
	return reply;
}

static const struct mcp_param params[] = {
	{ .name = "code",
	  .type = MCP_STRING,
	  .required = true,
	  .help = "Wolfram Language whose last value is exported." },
	{ .name = "format",
	  .type = MCP_STRING,
	  .required = true,
	  .choices = formats,
	  .help = "The kind of file." },
	{ .name = "file_path",
	  .type = MCP_STRING,
	  .help = "Where to write, replacing any file there. By default a new "
	          "temporary file." },
	{ .name = "width",
	  .type = MCP_INTEGER,
	  .min = 1,
	  .max = 20000,
	  .help = "Of a picture, in pixels." },
	{ .name = "height",
	  .type = MCP_INTEGER,
	  .min = 1,
	  .max = 20000,
	  .help = "Of a picture, in pixels." },
	TIMEOUT_PARAM("180"),
	{ 0 },
};

const struct mcp_tool tool_export = {
	.name = "mathematica_export",
	.title = "Export a plot or value",
	.description = "Evaluate code and save its value as a picture, a "
	               "table, text or TeX. A png also comes back as an image, "
	               "so use it to look at a plot.",
	.destructive = true,
	.open_world = true,
	.ordered = true,
	.params = params,
	.run = run,
};
