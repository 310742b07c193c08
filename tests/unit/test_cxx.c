/* C++ types and initialisers, and their Python spellings. */
#include "tests/unit/unit.h"

#include <string.h>

#include "common/alloc.h"
#include "indexer/cxx.h"

TEST(types)
{
	static const char *const cases[][2] = {
		{ "Real", "float" },
		{ "unsigned int", "int" },
		{ "Body::id_t", "int" },
		{ "const std::string&", "str" },
		{ "Vector3r", "Vector3" },
		{ "Vector3i", "Vector3i" },
		{ "shared_ptr<Shape>", "Shape" },
		{ "OpenMPAccumulator<Real>", "float" },
		{ "std::vector< vector<shared_ptr<Jar> > >",
		  "list[list[Jar]]" },
		{ "std::map<int,Real>", "dict[int, float]" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_owned_string(cxx_type(cases[i][0]), cases[i][1]);
	assert_null(cxx_type(NULL));
	assert_null(cxx_type(""));
	assert_null(cxx_type("vector<int"));
}

TEST(values)
{
	static const char *const cases[][3] = {
		{ ".5", "float", "0.5" },
		{ "-2.", "float", "-2.0" },
		{ "3", "float", "3.0" },
		{ "1.E-3", "float", "1e-3" },
		{ "3", NULL, "3" },
		{ "true", "bool", "True" },
		{ "0", "bool", "False" },
		{ "NaN", "float", "float('nan')" },
		{ "Mathr::PI/4", "float", "pi / 4" },
		{ "((void)\"off, (or <0\",-1)", "int", "-1" },
		{ "\"it's\"", "str", "'it\\'s'" },
		{ "string(\"a\")", "str", "'a'" },
		{ "Vector3r::Zero()", "Vector3", "Vector3(0, 0, 0)" },
		{ "Vector2i::Ones()", "Vector2i", "Vector2i(1, 1)" },
		{ "Vector3r(.1,0,-1)", "Vector3", "Vector3(0.1, 0, -1)" },
		{ "vector<bool>(4,true)", "list[bool]", "[True] * 4" },
		{ "vector<Real>()", "list[float]", "[]" },
		{ "new Jar", "Jar", "Jar()" },
		{ "boost::make_shared<Jar>()", "Jar", "Jar()" },
		{ "shared_ptr<Jar>()", "Jar", "None" },
		{ "", "Jar", "None" },
		{ "", "list[int]", "[]" },
		{ "", "str", "''" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_owned_string(cxx_value(cases[i][0], cases[i][1]),
		                    cases[i][2]);
}

TEST(values_without_a_spelling)
{
	static const char *const cases[] = { NULL,
		                             "",
		                             "other",
		                             "1/2",
		                             "010",
		                             "\"a\"+b",
		                             "\"a",
		                             "time(0)",
		                             "vector<int>(count,0)",
		                             "Vector3r()",
		                             "Vector3r(1,",
		                             "()" };

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_null(cxx_value(cases[i], "Vector3"));
}

TEST(nesting_is_bounded)
{
	size_t depth = 100000;
	char *text = xcalloc(2 * depth + 2, 1);

	memset(text, '(', depth);
	text[depth] = '1';
	memset(text + depth + 1, ')', depth);
	assert_null(cxx_value(text, "int"));
	free(text);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(types),
		cmocka_unit_test(values),
		cmocka_unit_test(values_without_a_spelling),
		cmocka_unit_test(nesting_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
