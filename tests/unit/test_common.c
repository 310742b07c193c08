/* The pure code of common/. */
#include "tests/unit/unit.h"

#include <string.h>

#include "common/json.h"
#include "common/path.h"
#include "common/strlist.h"
#include "common/text.h"
#include "common/utf8.h"

static cJSON *
parse(const char *text)
{
	struct error error;

	return json_parse(text, strlen(text), &error);
}

static void
assert_reprints(const char *text, const char *expected)
{
	cJSON *value = parse(text);

	assert_non_null(value);
	assert_owned_string(json_print(value), expected);
	assert_int_equal(json_size(value), strlen(expected));
	cJSON_Delete(value);
}

TEST(json_keeps_the_spelling_of_numbers)
{
	static const char *const texts[] = {
		"9007199254740993",
		"[-0,1.0,1E+2,0.30000000000000004,1e999]",
		"{\"1\":[2.50,{\"a\\\"3\":4.0}],\"b\":\"5\",\"c\":6.00}",
		"[1234567890123456789012345678901234567890"
		"123456789012345678901234567890,1]",
	};

	for (size_t i = 0; i < COUNT(texts); i++)
		assert_reprints(texts[i], texts[i]);
}

TEST(json_keeps_strings_whole)
{
	assert_reprints("{\"a\\u0000b\":\"c\\u0000d\"}",
	                "{\"a\\u0000b\":\"c\\u0000d\"}");
	assert_reprints("\"\\\\u0000\"", "\"\\\\u0000\"");
	assert_reprints("\"\\ud83d\\ude00\"", "\"\xF0\x9F\x98\x80\"");
	assert_reprints("\"\\ud83dx\\ude00\"",
	                "\"" UTF8_REPLACEMENT "x" UTF8_REPLACEMENT "\"");
	assert_reprints("\"x\xFFy\"", "\"x" UTF8_REPLACEMENT "y\"");
}

TEST(json_refuses_what_is_not_json)
{
	static const char *const texts[] = {
		"",     "{} x",    "{}{}",      "[1,]",        "01",  "1.",
		"-",    "1e",      "+1",        ".5",          "NaN", "\"a",
		"\"\\", "\"\\q\"", "\"\\u12\"", "\"\\uZZZZ\"",
	};
	struct error error;

	for (size_t i = 0; i < COUNT(texts); i++)
		assert_null(parse(texts[i]));
	assert_null(json_parse("{}\0", 3, &error));
	assert_string_equal(error.code, "invalid_json");
	assert_string_equal(error.message, "not valid JSON near byte 3");
}

TEST(json_members_are_exact_and_typed)
{
	cJSON *value = parse("{\"a\":\"x\",\"n\":2,\"t\":true,\"z\":null}");
	cJSON *copy = json_object();

	assert_null(json_get(value, "A"));
	assert_null(json_get(NULL, "a"));
	assert_null(json_string(value, "n"));
	assert_true(json_number(value, "n", 7) == 2);
	assert_true(json_number(value, "a", 7) == 7);
	assert_true(json_true(value, "t"));
	assert_false(json_true(value, "n"));
	json_copy(copy, value, "n");
	json_copy(copy, value, "z");
	json_copy(copy, value, "a");
	json_set_format(copy, "n", "%d!", 3);
	json_set_string(copy, "a", NULL);
	assert_owned_string(json_print(copy), "{\"n\":\"3!\",\"a\":\"x\"}");
	cJSON_Delete(copy);
	cJSON_Delete(value);
}

TEST(utf8_knows_valid_from_invalid)
{
	static const char *const invalid[] = {
		"\x80",
		"\xC3",
		"\xC3(",
		JSON_NUL,
		"\xE0\x9F\xBF",
		"\xED\xA0\x80",
		"\xF0\x8F\xBF\xBF",
		"\xF4\x90\x80\x80",
		"\xFF",
	};

	for (size_t i = 0; i < COUNT(invalid); i++)
		assert_false(utf8_valid(invalid[i]));
	assert_true(utf8_valid("aé€\xED\x9F\xBF\xF4\x8F\xBF\xBF"));
}

TEST(utf8_cuts_between_characters)
{
	static const char text[] = "aé\xF0\x9F\x98\x80";
	static const size_t kept[] = { 0, 1, 1, 3, 3, 3, 3, 7, 7 };

	assert_int_equal(utf8_count(text), 3);
	for (size_t limit = 0; limit < COUNT(kept); limit++)
		assert_int_equal(utf8_prefix(text, limit), kept[limit]);
}

TEST(utf8_replaces_what_is_unsafe)
{
	struct buf out = { 0 };

	utf8_repair(&out, "x\0é\xC3", 5);
	assert_owned_string(buf_detach(&out),
	                    "x" UTF8_REPLACEMENT "é" UTF8_REPLACEMENT);
	utf8_printable(&out, "\033[m\t\xC2\x9B\n");
	assert_owned_string(buf_detach(&out),
	                    UTF8_REPLACEMENT "[m\t" UTF8_REPLACEMENT "\n");
}

TEST(buf_is_always_a_string)
{
	struct buf buf = { 0 };

	assert_string_equal(buf_text(&buf), "");
	buf_drop(&buf, 1);
	buf_join(&buf, ", ", "one");
	buf_join(&buf, ", ", "two");
	buf_printf(&buf, "%500s", "");
	assert_int_equal(buf.length, 508);
	buf_truncate(&buf, 7);
	buf_drop(&buf, 1);
	assert_owned_string(buf_detach(&buf), "ne, tw");
	assert_owned_string(buf_detach(&buf), "");
}

TEST(strlist_splits_sorts_and_joins)
{
	struct strlist list = { 0 };

	strlist_split(&list, ",e d,,c b a,", ", ");
	strlist_add_once(&list, "a");
	strlist_add_once(&list, "f");
	strlist_sort(&list);
	assert_owned_string(strlist_join(&list, "-"), "a-b-c-d-e-f");
	strlist_release(&list);
}

TEST(text_shortens_at_words)
{
	assert_owned_string(text_shorten(" one\n two ", 7), "one two");
	assert_owned_string(text_shorten("one two three", 12), "one two...");
	assert_owned_string(text_shorten("ééééé", 6), "é...");
}

TEST(text_reads_whole_integers)
{
	long value = 0;

	assert_true(text_to_long("-3", -3, 3, &value));
	assert_false(text_to_long("4", -3, 3, &value));
	assert_false(text_to_long("1x", -3, 3, &value));
	assert_false(text_to_long("", -3, 3, &value));
	assert_int_equal(value, -3);
}

TEST(error_cuts_long_messages_cleanly)
{
	struct error error;

	assert_int_equal(error_set(&error, "inner", "%1020s", ""), -1);
	error_format(&error, "outer", "%séé", error.message);
	assert_string_equal(error.code, "outer");
	assert_string_equal(error.message + 1020, "é");
}

TEST(path_finds_the_directory)
{
	assert_owned_string(path_directory("a"), ".");
	assert_owned_string(path_directory("/a"), "/");
	assert_owned_string(path_directory("/a/b/c"), "/a/b");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_keeps_the_spelling_of_numbers),
		cmocka_unit_test(json_keeps_strings_whole),
		cmocka_unit_test(json_refuses_what_is_not_json),
		cmocka_unit_test(json_members_are_exact_and_typed),
		cmocka_unit_test(utf8_knows_valid_from_invalid),
		cmocka_unit_test(utf8_cuts_between_characters),
		cmocka_unit_test(utf8_replaces_what_is_unsafe),
		cmocka_unit_test(buf_is_always_a_string),
		cmocka_unit_test(strlist_splits_sorts_and_joins),
		cmocka_unit_test(text_shortens_at_words),
		cmocka_unit_test(text_reads_whole_integers),
		cmocka_unit_test(error_cuts_long_messages_cleanly),
		cmocka_unit_test(path_finds_the_directory),
	};

	return cmocka_run_group_tests_name("common", tests, NULL, NULL);
}
