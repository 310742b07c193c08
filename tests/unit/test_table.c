/* Parameter tables, as people save them. */
#include "tests/unit/unit.h"

#include <string.h>

#include "common/buf.h"
#include "mcp/yade/sweep/table.h"

/* The cells of all rows, or the error's message. */
static char *
cells_of(const char *name, const char *text, size_t length)
{
	struct error error;
	cJSON *rows = table_parse(name, text, length, &error), *row, *cell;
	struct buf out = { 0 };

	cJSON_ArrayForEach(row, rows)
		cJSON_ArrayForEach(cell, json_get(row, "cells"))
			buf_printf(&out, "%s=%s%s", cell->string,
			           cell->valuestring, cell->next ? " " : "|");
	if (rows == NULL)
		buf_puts(&out, error.message);
	cJSON_Delete(rows);
	return buf_detach(&out);
}

TEST(all_these_give_the_same_rows)
{
	static const char *const texts[] = {
		"a b\n0.5 1\n0.7 45",
		("\xEF\xBB\xBF# runs\r\n\r\na!\tb # "
		 "names\r\n0.5\t1\r\n\r\n0.7\t45\r\n"),
		"a b\r0.5 1\r0.7 45\r",
		"a,b\n0.5,1\n,\n0.7,45\n",
		"\"a\",\"b\",\n\"0.5\", 01,\n.7,+45,\n",
		"#NOTE! two runs\na,b\n0.5,1\n#0.6,2\n0.7,45\n",
		"sep=;\na;b\n0,5;1\na;b\n0,7;45\n",
	};
	static const char wide[] = "\xFF\xFE"
	                           "a\0\n\0"
	                           "7\0";

	for (size_t i = 0; i < COUNT(texts); i++)
		assert_owned_string(cells_of("t", texts[i], strlen(texts[i])),
		                    "a=0.5 b=1|a=0.7 b=45|");
	assert_owned_string(cells_of("t", wide, sizeof(wide) - 1), "a=7|");
}

TEST(only_the_cells_of_yades_own_format_are_code)
{
	static const char text[] = "a\nf(1)\n=\nTRUE\n";

	assert_owned_string(cells_of("t", text, strlen(text)),
	                    "a=f(1)|a=f(1)|a=TRUE|");
	assert_owned_string(cells_of("t.CSV", text, strlen(text)),
	                    "a='f\\x281\\x29'|a='\\x3d'|a=True|");
}

TEST(a_fault_is_named_with_its_line)
{
	static const char *const cases[][2] = {
		{ "a b\n1 2\n3\n", "line 3: there are 1 values for 2" },
		{ "a\n(1, 2)\n", "line 2: there are 2 values" },
		{ "a\n=\n", "line 2: \"=\" repeats" },
		{ "a b\n0,5 1\n", "line 2: 0,5 has a comma" },
		{ "a;b\n1,234;1\n", "line 2: \"1,234\" for a is ambiguous" },
		{ "a,b\n1,\n", "line 2: there is no value for b" },
		{ "a,b\n\"1,2\n", "line 2: a quotation mark" },
		{ "My runs,\na,b\n", "line 1: \"My runs\" is not a name" },
		{ "a,b\n1,x\n(4.25),y\n", "line 3: a has both numbers and" },
		{ "a,b\n#DIV/0!,1\n2,3\n", "a has both numbers and" },
		{ "a;b\n2;3\n#N/A;1\n", "line 3: a has both numbers and" },
		{ "a a\n1 2\n", "line 1: there are two columns" },
		{ "a\n1\n\xE9\n", "line 3: this is not UTF-8" },
		{ "a !COUNT\n1 10001\n", "at most 10000 rows" },
		{ "a\n", "no rows" },
		{ "", "no rows" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		char *message = cells_of("t", cases[i][0], strlen(cases[i][0]));

		if (strstr(message, cases[i][1]) == NULL)
			fail_msg("%s", message);
		free(message);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_these_give_the_same_rows),
		cmocka_unit_test(only_the_cells_of_yades_own_format_are_code),
		cmocka_unit_test(a_fault_is_named_with_its_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
