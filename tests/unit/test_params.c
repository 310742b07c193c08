/* Checking arguments, and the schemas that describe them. */
#include "tests/unit/unit.h"

#include <math.h>
#include <string.h>

#include "mcp/core/params.h"
#include "mcp/core/schema.h"

static const char *const colours[] = { "red", "green", NULL };

static const struct mcp_param optional[] = {
	{ .name = "text", .type = MCP_STRING, .max = 3 },
	{ .name = "code", .type = MCP_STRING, .verbatim = true },
	{ .name = "colour", .type = MCP_STRING, .choices = colours },
	{ .name = "limit", .type = MCP_INTEGER, .min = 1, .max = 20 },
	{ .name = "offset", .type = MCP_INTEGER },
	{ .name = "shift", .type = MCP_NUMBER, .min = -INFINITY },
	{ .name = "flag", .type = MCP_BOOLEAN },
	{ .name = "names", .type = MCP_STRINGS, .max = 2 },
	{ .name = "map", .type = MCP_OBJECT },
	{ 0 },
};

static const struct mcp_param search[] = {
	{ .name = "query",
	  .required = true,
	  .verbatim = true,
	  .help = "Words." },
	{ .name = "limit", .type = MCP_INTEGER, .fallback = "10", .max = 20 },
	{ .name = "in", .type = MCP_STRINGS, .choices = colours },
	{ 0 },
};

/* The tables write ' for ", to stay readable. */
static char *
requote(const char *text)
{
	char *copy = xstrdup(text);

	for (char *p = copy; (p = strchr(p, '\'')) != NULL;)
		*p = '"';
	return copy;
}

/* `expected` is the checked arguments, or the message of the refusal. */
static void
check(const struct mcp_param *params, const char *given, const char *expected)
{
	struct error error;
	char *text = requote(given);
	cJSON *value = json_parse(text, strlen(text), &error);

	assert_non_null(value);
	cJSON *args = mcp_params_check(params, value, &error);
	char *outcome = args ? json_print(args) : xstrdup(error.message);
	if (args == NULL)
		assert_string_equal(error.code, "invalid_arguments");
	assert_owned_string(requote(expected), outcome);
	free(outcome);
	cJSON_Delete(args);
	cJSON_Delete(value);
	free(text);
}

TEST(fills_defaults_and_drops_nulls)
{
	check(search, "{'query':'a'}", "{'query':'a','limit':10}");
	check(search, "{'limit':null,'in':null,'query':'a'}",
	      "{'query':'a','limit':10}");
	check(optional, "null", "{}");
	check(NULL, "{}", "{}");
}

TEST(converts_what_spells_the_type)
{
	check(optional, "{'limit':5.0}", "{'limit':5}");
	check(optional, "{'limit':' 5 '}", "{'limit':5}");
	check(optional, "{'limit':2e1}", "{'limit':20}");
	check(optional, "{'shift':'-1.5'}", "{'shift':-1.5}");
	check(optional, "{'flag':'True'}", "{'flag':true}");
	check(optional, "{'flag':0}", "{'flag':false}");
	check(optional, "{'names':'[\\'a\\']'}", "{'names':['a']}");
	check(optional, "{'map':'{}'}", "{'map':{}}");
	check(optional, "{'text':'5'}", "{'text':'5'}");
}

TEST(trims_unless_verbatim)
{
	check(optional, "{'text':' ééé\\n'}", "{'text':'ééé'}");
	check(optional, "{'code':' a\\n'}", "{'code':' a\\n'}");
	check(optional, "{'names':[' a ']}", "{'names':['a']}");
}

TEST(refuses_wrong_types)
{
	check(optional, "{'text':5}", "'text' must be a string, not 5.");
	check(optional, "{'limit':1.5}",
	      "'limit' must be an integer, not 1.5.");
	check(optional, "{'limit':true}",
	      "'limit' must be an integer, not true.");
	check(optional, "{'shift':'NaN'}",
	      "'shift' must be a number, not 'NaN'.");
	check(optional, "{'shift':1e999}",
	      "'shift' must be a finite number, not 1e999.");
	check(optional, "{'flag':2}", "'flag' must be true or false, not 2.");
	check(optional, "{'names':[1]}",
	      "'names' must be an array of strings, not [1].");
	check(optional, "{'map':[]}", "'map' must be an object, not [].");
}

TEST(refuses_what_is_out_of_range)
{
	check(optional, "{'limit':0}", "'limit' must be from 1 to 20, not 0.");
	check(optional, "{'limit':21}",
	      "'limit' must be from 1 to 20, not 21.");
	check(optional, "{'offset':-1}",
	      "'offset' must be at least 0, not -1.");
	check(optional, "{'offset':1e30}",
	      "'offset' must be an integer of at most 15 digits, not 1e30.");
	check(optional, "{'text':'abcd'}",
	      "'text' must have at most 3 characters, not 4.");
	check(optional, "{'names':['','','']}",
	      "'names' must have at most 2 items, not 3.");
	check(optional, "{'colour':'Red'}",
	      "'colour' must be one of 'red', 'green', not 'Red'.");
	check(search, "{'query':'a','in':['b']}",
	      "'in' must be one of 'red', 'green', not 'b'.");
}

TEST(refuses_missing_blank_and_unknown)
{
	check(search, "{}", "'query' is missing; add it. Words.");
	check(search, "{'query':null}", "'query' is missing; add it. Words.");
	check(search, "{'query':' \\n'}",
	      "'query' is blank; give it a value. Words.");
	check(
	    search, "{'Query':'a'}",
	    "There is no parameter 'Query'; this tool takes query, limit, in.");
	check(NULL, "{'a':1}",
	      "There is no parameter 'a'; this tool takes none.");
}

TEST(refuses_bad_text_at_any_depth)
{
	check(optional, "{'code':'a\\u0000'}",
	      "'code' holds a NUL character (\\u0000); remove it.");
	check(optional, "{'map':{'a':[{'\\u0000':1}]}}",
	      "'map' holds a NUL character (\\u0000); remove it.");
	check(optional, "{'names':['\xFF']}",
	      "'names' is not valid UTF-8; send it in that encoding.");
}

TEST(describes_parameters_plainly)
{
	const struct mcp_tool tool = { .name = "search", .params = search };
	cJSON *record = mcp_schema_tool(&tool, MCP_2024_11_05);
	char *text = json_print(record);

	assert_owned_string(
	    requote("{'name':'search','inputSchema':{'type':'object',"
	            "'properties':{"
	            "'query':{'type':'string','description':'Words.'},"
	            "'limit':{'type':'integer','minimum':0,'maximum':20,"
	            "'default':10},"
	            "'in':{'type':'array','items':{'type':'string',"
	            "'enum':['red','green']}}},"
	            "'required':['query'],'additionalProperties':false}}"),
	    text);
	free(text);
	cJSON_Delete(record);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fills_defaults_and_drops_nulls),
		cmocka_unit_test(converts_what_spells_the_type),
		cmocka_unit_test(trims_unless_verbatim),
		cmocka_unit_test(refuses_wrong_types),
		cmocka_unit_test(refuses_what_is_out_of_range),
		cmocka_unit_test(refuses_missing_blank_and_unknown),
		cmocka_unit_test(refuses_bad_text_at_any_depth),
		cmocka_unit_test(describes_parameters_plainly),
	};

	return cmocka_run_group_tests_name("params", tests, NULL, NULL);
}
