/* Cutting text down to size. */
#include "common/clip.h"

#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"

#define MARK_ROOM 50

static size_t
byte_cost(char c)
{
	if (c == '"' || c == '\\' || c == '\n' || c == '\t' || c == '\r')
		return 2;
	return (unsigned char)c < ' ' ? 6 : 1;
}

size_t
clip_cost(const char *text)
{
	size_t cost = 2;

	for (; *text != '\0'; text++)
		cost += byte_cost(*text);
	return cost;
}

/* The end gets more of the room: that is where errors and results are. */
static char *
cut_middle(const char *text, size_t length, size_t room)
{
	size_t head = 0, tail = length, used = 0;

	room = room > MARK_ROOM ? room - MARK_ROOM : 0;
	while (head < length && used + byte_cost(text[head]) <= room * 2 / 5)
		used += byte_cost(text[head++]);
	while (tail > head && used + byte_cost(text[tail - 1]) <= room)
		used += byte_cost(text[--tail]);
	head = utf8_prefix(text, head);
	while ((text[tail] & 0xC0) == 0x80)
		tail++;
	bool lines = memchr(text, '\n', length) != NULL;
	return xasprintf("%.*s%s... (truncated, %zu total chars.) ...%s%s",
	                 (int)head, text, lines ? "\n" : " ", utf8_count(text),
	                 lines ? "\n" : " ", text + tail);
}

char *
clip_text(const char *text, size_t room)
{
	struct buf valid = { 0 };

	utf8_repair(&valid, text, strlen(text));
	if (clip_cost(buf_text(&valid)) <= room)
		return buf_detach(&valid);
	char *cut = cut_middle(buf_text(&valid), valid.length, room);
	buf_release(&valid);
	return cut;
}

bool
clip_member(cJSON *object, const char *key, size_t room)
{
	const char *text = json_string(object, key);

	if (text == NULL || json_size(json_get(object, key)) <= room)
		return false;
	char *cut = clip_text(text, room);
	json_set_string(object, key, cut);
	free(cut);
	return true;
}

void
clip_value(cJSON *object, const char *key, size_t room)
{
	const cJSON *value = json_get(object, key);

	if (value == NULL || json_size(value) <= room)
		return;
	if (!cJSON_IsString(value)) {
		char *text = json_print(value);

		json_set_string(object, key, text);
		free(text);
	}
	clip_member(object, key, room);
	char *flag = xasprintf("%s_truncated", key);
	json_set_bool(object, flag, true);
	free(flag);
}
