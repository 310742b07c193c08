/* Parsing, printing and building JSON with cJSON. */
#include "common/json.h"

#include <stdlib.h>
#include <string.h>

#include "common/strlist.h"
#include "common/text.h"
#include "common/utf8.h"

/* The value of the \uXXXX at `p`, or -1. */
static long
unicode_escape(const char *p, const char *end)
{
	char digits[5] = { 0 };

	if (end - p < 6 || p[0] != '\\' || p[1] != 'u')
		return -1;
	memcpy(digits, p + 2, 4);
	if (strspn(digits, "0123456789abcdefABCDEF") != 4)
		return -1;
	return strtol(digits, NULL, 16);
}

static bool
is_low_surrogate(long code)
{
	return code >= 0xDC00 && code <= 0xDFFF;
}

/* Copies the escape at `p` in a form that cJSON reads well; 0 if it is bad. */
static size_t
copy_escape(struct buf *out, const char *p, const char *end)
{
	long code = unicode_escape(p, end);

	if (code < 0) {
		if (end - p < 2 || p[1] == 'u' || p[1] == '\0')
			return 0;
		buf_add(out, p, 2);
		return 2;
	}
	if (code >= 0xD800 && code < 0xDC00 &&
	    is_low_surrogate(unicode_escape(p + 6, end))) {
		buf_add(out, p, 12);
		return 12;
	}
	if (code == 0)
		buf_puts(out, JSON_NUL);
	else if (code >= 0xD800 && code <= 0xDFFF)
		buf_puts(out, UTF8_REPLACEMENT);
	else
		buf_add(out, p, 6);
	return 6;
}

static size_t
count_digits(const char *p, const char *end)
{
	size_t count = 0;

	while (p + count < end && is_digit(p[count]))
		count++;
	return count;
}

/* The length of the number at `start`; 0 if JSON's grammar forbids it. */
static size_t
number_length(const char *start, const char *end)
{
	const char *p = start + (*start == '-');
	size_t digits = count_digits(p, end);

	if (digits == 0 || (digits > 1 && *p == '0'))
		return 0;
	p += digits;
	if (p < end && *p == '.') {
		if ((digits = count_digits(++p, end)) == 0)
			return 0;
		p += digits;
	}
	if (p < end && to_lower(*p) == 'e') {
		p += 1 + (p + 1 < end && (p[1] == '+' || p[1] == '-'));
		if ((digits = count_digits(p, end)) == 0)
			return 0;
		p += digits;
	}
	return (size_t)(p - start);
}

/*
 * Rewrites the text for cJSON and lists its numbers as they are spelt.
 * Returns how many bytes were acceptable.
 */
static size_t
prepare(const char *bytes, size_t length, struct buf *out,
        struct strlist *numbers)
{
	const char *p = bytes, *end = bytes + length;
	bool quoted = false;

	for (size_t size = 1; p < end && *p != '\0' && size > 0; p += size) {
		if (quoted && *p == '\\') {
			size = copy_escape(out, p, end);
		} else if (!quoted && (*p == '-' || is_digit(*p))) {
			size = number_length(p, end);
			strlist_take(numbers, xstrndup(p, size));
			/* cJSON reads no more than 63 characters of one. */
			if (size > 63)
				buf_printf(
				    out, "%.17g",
				    strtod(numbers->items[numbers->count - 1],
				           NULL));
			else
				buf_add(out, p, size);
		} else {
			quoted ^= *p == '"';
			size = 1;
			buf_putc(out, *p);
		}
	}
	return (size_t)(p - bytes);
}

/* Hangs each number's spelling on its node, which then owns it. */
static void
attach_spellings(cJSON *value, struct strlist *numbers, size_t *next)
{
	for (; value != NULL; value = value->next) {
		if (cJSON_IsNumber(value) && *next < numbers->count) {
			value->valuestring = numbers->items[*next];
			numbers->items[(*next)++] = NULL;
		}
		attach_spellings(value->child, numbers, next);
	}
}

cJSON *
json_parse(const char *bytes, size_t length, struct error *error)
{
	struct buf text = { 0 };
	struct strlist numbers = { 0 };
	cJSON *value = NULL;
	size_t next = 0, good = prepare(bytes, length, &text, &numbers);

	if (good == length) {
		const char *stop = buf_text(&text);

		value = cJSON_ParseWithOpts(buf_text(&text), &stop, true);
		good = (size_t)(stop - buf_text(&text));
	}
	if (value == NULL)
		error_format(error, "invalid_json",
		             "not valid JSON near byte %zu", good + 1);
	attach_spellings(value, &numbers, &next);
	strlist_release(&numbers);
	buf_release(&text);
	return value;
}

static size_t
non_finite_length(const char *p, const char *end)
{
	static const char *const words[] = { "NaN", "Infinity", "-Infinity" };

	for (size_t i = 0; i < COUNT(words); i++)
		if ((size_t)(end - p) >= strlen(words[i]) &&
		    memcmp(p, words[i], strlen(words[i])) == 0)
			return strlen(words[i]);
	return 0;
}

cJSON *
json_parse_python(const char *bytes, size_t length, struct error *error)
{
	cJSON *value = json_parse(bytes, length, error);
	struct buf text = { 0 };
	bool quoted = false;

	if (value != NULL)
		return value;
	for (const char *p = bytes, *end = bytes + length; p < end;) {
		size_t size = quoted ? 0 : non_finite_length(p, end);

		if (size > 0) {
			buf_printf(&text, "\"%.*s\"", (int)size, p);
		} else {
			size = 1 + (quoted && *p == '\\' && p + 1 < end);
			quoted ^= *p == '"';
			buf_add(&text, p, size);
		}
		p += size;
	}
	value = json_parse(buf_text(&text), text.length, error);
	buf_release(&text);
	return value;
}

static bool
has_spelling(const cJSON *value)
{
	for (const cJSON *child = value->child; child; child = child->next)
		if (has_spelling(child))
			return true;
	return cJSON_IsNumber(value) && value->valuestring != NULL;
}

/* Turns the numbers that have a spelling into raw text. */
static void
use_spellings(cJSON *value)
{
	for (; value != NULL; value = value->next) {
		if (cJSON_IsNumber(value) && value->valuestring != NULL)
			value->type ^= cJSON_Number | cJSON_Raw;
		use_spellings(value->child);
	}
}

char *
json_print(const cJSON *value)
{
	cJSON *copy =
	    has_spelling(value) ? xcheck(cJSON_Duplicate(value, true)) : NULL;
	struct buf out = { 0 };

	use_spellings(copy);
	char *text = xcheck(cJSON_PrintUnformatted(copy ? copy : value));
	cJSON_Delete(copy);
	if (utf8_valid(text))
		return text;

	const char *p = text;
	for (const char *nul; (nul = strstr(p, JSON_NUL)); p = nul + 2) {
		utf8_repair(&out, p, (size_t)(nul - p));
		buf_puts(&out, "\\u0000");
	}
	utf8_repair(&out, p, strlen(p));
	free(text);
	return buf_detach(&out);
}

size_t
json_size(const cJSON *value)
{
	char *text = json_print(value);
	size_t size = strlen(text);

	free(text);
	return size;
}

cJSON *
json_object(void)
{
	return xcheck(cJSON_CreateObject());
}

cJSON *
json_array(void)
{
	return xcheck(cJSON_CreateArray());
}

cJSON *
json_get(const cJSON *object, const char *key)
{
	if (!cJSON_IsObject(object))
		return NULL;
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *
json_string(const cJSON *object, const char *key)
{
	return cJSON_GetStringValue(json_get(object, key));
}

double
json_number(const cJSON *object, const char *key, double fallback)
{
	const cJSON *value = json_get(object, key);

	return value && cJSON_IsNumber(value) ? value->valuedouble : fallback;
}

bool
json_true(const cJSON *object, const char *key)
{
	return cJSON_IsTrue(json_get(object, key));
}

cJSON *
json_set(cJSON *object, const char *key, cJSON *value)
{
	if (value == NULL)
		return NULL;
	if (json_get(object, key) != NULL)
		cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
	else
		cJSON_AddItemToObject(object, key, value);
	return value;
}

void
json_set_string(cJSON *object, const char *key, const char *text)
{
	if (text != NULL)
		json_set(object, key, xcheck(cJSON_CreateString(text)));
}

void
json_set_number(cJSON *object, const char *key, double number)
{
	json_set(object, key, xcheck(cJSON_CreateNumber(number)));
}

void
json_set_bool(cJSON *object, const char *key, bool truth)
{
	json_set(object, key, xcheck(cJSON_CreateBool(truth)));
}

void
json_set_format(cJSON *object, const char *key, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	json_set_string(object, key, text);
	free(text);
}

void
json_set_strings(cJSON *object, const char *key, char *const *items,
                 size_t count)
{
	cJSON *array = json_set(object, key, json_array());

	for (size_t i = 0; i < count; i++)
		json_push(array, cJSON_CreateString(items[i]));
}

void
json_copy(cJSON *object, const cJSON *from, const char *key)
{
	const cJSON *value = json_get(from, key);

	if (value != NULL && !cJSON_IsNull(value))
		json_set(object, key, xcheck(cJSON_Duplicate(value, true)));
}

cJSON *
json_push(cJSON *array, cJSON *value)
{
	cJSON_AddItemToArray(array, xcheck(value));
	return value;
}
