/* Running a job for a tool, and the replies that the tools have in common. */
#include "mcp/wolfram/answer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/clip.h"
#include "common/clock.h"
#include "common/text.h"
#include "mcp/wolfram/value.h"

/* In characters. */
#define RESULT_LIMIT 100000
#define OUTPUT_LIMIT 64000
#define REPLY_LIMIT 200000
#define MESSAGE_LIMIT 500

#define MESSAGE_COUNT 50

cJSON *
answer_fail(cJSON *reply, const struct error *error)
{
	json_set_bool(reply, "ok", false);
	json_set_string(reply, "error", error->code);
	json_set_string(reply, "message", error->message);
	return reply;
}

cJSON *
answer_error(const struct error *error)
{
	return answer_fail(json_object(), error);
}

double
answer_seconds(const cJSON *args)
{
	return fmin(fmax(json_number(args, "timeout_seconds", 60), 0.1), 3600);
}

/* Sets the first `limit` characters of valid text, which it takes over. */
static void
take_text(cJSON *reply, const char *key, char *text, size_t limit)
{
	size_t count = 0;

	for (char *at = text; *at != '\0'; at++) {
		if ((*at & 0xC0) != 0x80 && count++ == limit) {
			*at = '\0';
			json_set_bool(reply, "truncated", true);
			break;
		}
	}
	json_set_string(reply, key, text);
	free(text);
}

static void
add_messages(cJSON *reply, const struct strlist *messages)
{
	cJSON *array = json_set(reply, "messages", json_array());
	struct buf names = { 0 };

	for (size_t i = 0; i < messages->count && i < MESSAGE_COUNT; i++) {
		char *text = text_shorten(messages->items[i], MESSAGE_LIMIT);
		const char *end = strstr(text, ": ");

		json_push(array, cJSON_CreateString(text));
		buf_puts(&names, i > 0 ? ", " : "");
		buf_add(&names, text, end != NULL ? (size_t)(end - text) : 0);
		free(text);
	}
	json_set_format(reply, "messages_inputform", "{%s}", buf_text(&names));
	if (messages->count > MESSAGE_COUNT)
		json_set_bool(reply, "truncated", true);
	buf_release(&names);
}

static void
add_output(cJSON *reply, const struct frame *frame, bool quiet)
{
	char *raw = frame_text(frame, FRAME_OUTPUT);
	struct buf printed = { 0 };
	struct strlist messages = { 0 };

	if (quiet)
		buf_puts(&printed, raw);
	else
		frame_split_output(raw, &printed, &messages);
	if (text_ends(buf_text(&printed), "\n"))
		buf_truncate(&printed, printed.length - 1);
	take_text(reply, "output", buf_detach(&printed), OUTPUT_LIMIT);
	if (messages.count > 0) {
		add_messages(reply, &messages);
		take_text(reply, "output_raw", xstrdup(raw), OUTPUT_LIMIT);
	}
	if (frame->cut[FRAME_OUTPUT])
		json_set_bool(reply, "truncated", true);
	strlist_release(&messages);
	free(raw);
}

static int
judge(const struct frame *frame, const struct job *job, struct error *error)
{
	const char *status = frame->parts[FRAME_STATUS].data;

	if (frame->cut[FRAME_DATA])
		return error_set(
		    error, "protocol_overflow",
		    "The value takes more than %d MiB. Export it in parts.",
		    FRAME_DATA_LIMIT >> 20);
	if (text_equal(status, "ok"))
		return 0;
	if (text_equal(status, "timeout"))
		return error_set(error, "timeout", CHILD_TIMEOUT, job->seconds);
	if (text_equal(status, "aborted"))
		return error_set(
		    error, "aborted",
		    "The code aborted itself. Variables are kept.");
	if (text_equal(status, "failed"))
		return error_set(error, "evaluation_failed",
		                 "The evaluation gave $Failed; see any "
		                 "messages and output.");
	if (text_equal(status, "refused"))
		return error_set(error, "evaluation_failed",
		                 "Cannot export this: %s.",
		                 buf_text(&frame->parts[FRAME_DATA]));
	return error_set(error, "protocol_error",
	                 "The kernel's reply cannot be read. Restart it with "
	                 "mathematica_kernel_status.");
}

/* Cuts the texts ever shorter, the least needed first, until the reply fits. */
static cJSON *
fit(cJSON *reply)
{
	static const char *const keys[] = { "output_raw", "result_inputform",
		                            "output", "result" };

	for (size_t room = RESULT_LIMIT; room > 1000; room /= 2)
		for (size_t i = 0; i < COUNT(keys); i++)
			if (json_size(reply) > REPLY_LIMIT - 2000 &&
			    clip_member(reply, keys[i], room))
				json_set_bool(reply, "truncated", true);
	return reply;
}

cJSON *
answer_run(struct mcp_call *call, const struct job *job, struct frame *frame)
{
	struct kernel *kernel = mcp_call_context(call);
	cJSON *reply = json_object();
	struct error error;
	double began = clock_now();

	json_set_bool(reply, "ok", true);
	if (kernel_take_loss(kernel))
		json_set_string(reply, "note",
		                "The kernel was replaced before this call; "
		                "earlier variables are lost.");
	int status =
	    kernel_run(kernel, job, mcp_call_cancel_fd(call), frame, &error);

	if (status == 0)
		status = judge(frame, job, &error);
	kernel_leave(kernel, status != 0 ? &error : NULL);
	if (status != 0)
		answer_fail(reply, &error);
	add_output(reply, frame,
	           status == 0 &&
	               text_equal(frame->parts[FRAME_QUIET].data, "1"));
	json_set_number(reply, "duration_ms",
	                round((clock_now() - began) * 1000));
	return fit(reply);
}

static void
add_result(cJSON *reply, const struct frame *frame)
{
	const char *kind = frame->parts[FRAME_KIND].data;
	char *form = frame_text(frame, FRAME_FORM);
	cJSON *number =
	    text_equal(kind, "number") ? wolfram_number(form) : NULL;

	/* Past 2^53 a client's doubles would change an integer's digits. */
	if (number != NULL && (strchr(form, '.') != NULL ||
	                       fabs(cJSON_GetNumberValue(number)) < 0x1p53)) {
		json_set(reply, "result", number);
	} else {
		cJSON_Delete(number);
		take_text(reply, "result",
		          frame_text(frame, text_equal(kind, "string")
		                                ? FRAME_DATA
		                                : FRAME_FORM),
		          RESULT_LIMIT);
	}
	take_text(reply, "result_inputform", form, RESULT_LIMIT);
}

cJSON *
answer_evaluate(struct mcp_call *call, const char *code, double seconds)
{
	struct frame frame = { 0 };
	struct error error;

	if (kernel_enter(mcp_call_context(call), mcp_call_cancel_fd(call),
	                 &error) != 0)
		return answer_error(&error);
	cJSON *reply =
	    answer_run(call, &(struct job){ code, "show", seconds }, &frame);

	if (json_true(reply, "ok"))
		add_result(reply, &frame);
	frame_release(&frame);
	return fit(reply);
}
