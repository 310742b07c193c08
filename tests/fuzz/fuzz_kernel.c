/* What a Wolfram kernel prints. In the input, "@" stands for the mark. */
#include "mcp/wolfram/frame.h"
#include "mcp/wolfram/value.h"
#include "tests/fuzz/fuzz.h"

#define MARK "0123456789abcdef0123456789abcdef"

static void
feed(struct frame *frame, const struct buf *stream, size_t piece)
{
	frame_init(frame, MARK);
	for (size_t at = 0; at < stream->length; at += piece) {
		size_t left = stream->length - at;

		frame_feed(frame, stream->data + at,
		           left < piece ? left : piece);
		frame_at_interrupt(frame);
	}
	frame_flush(frame);
}

static void
read_parts(const struct frame *frame)
{
	char *output = frame_text(frame, FRAME_OUTPUT);
	char *form = frame_text(frame, FRAME_FORM);
	struct buf printed = { 0 }, json = { 0 }, csv = { 0 };
	struct strlist messages = { 0 };
	struct error error;
	cJSON *number = wolfram_number(form);

	frame_split_output(output, &printed, &messages);
	REQUIRE(utf8_valid(buf_text(&printed)));
	if (number != NULL)
		fuzz_require_reply(number, SIZE_MAX);
	if (wolfram_write(&frame->parts[FRAME_DATA], "json", &json, &error) ==
	    0) {
		cJSON *value = json_parse(buf_text(&json), json.length, &error);

		REQUIRE(value != NULL && utf8_valid(buf_text(&json)));
		cJSON_Delete(value);
	}
	wolfram_write(&frame->parts[FRAME_DATA], "csv", &csv, &error);
	strlist_release(&messages);
	buf_release(&csv);
	buf_release(&json);
	buf_release(&printed);
	free(form);
	free(output);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf stream = { 0 };
	struct frame whole, pieces;

	for (size_t i = 0; i < size; i++)
		if (data[i] == '@')
			buf_puts(&stream, MARK);
		else
			buf_putc(&stream, (char)data[i]);
	/* How a pipe cuts the stream up must make no difference. */
	feed(&whole, &stream, stream.length);
	feed(&pieces, &stream, 1 + size % 47);
	REQUIRE(whole.part == pieces.part);
	for (size_t i = 0; i < COUNT(whole.parts); i++) {
		const struct buf *a = &whole.parts[i], *b = &pieces.parts[i];

		REQUIRE(a->length == b->length &&
		        memcmp(buf_text(a), buf_text(b), a->length) == 0);
	}
	read_parts(&whole);
	frame_release(&pieces);
	frame_release(&whole);
	buf_release(&stream);
	return 0;
}
