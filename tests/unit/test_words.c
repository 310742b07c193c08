/* Splitting words, comparing spellings and taking signatures apart. */
#include "tests/unit/unit.h"

#include <string.h>

#include "common/alloc.h"
#include "common/buf.h"
#include "searchd/signature.h"
#include "searchd/spell.h"
#include "searchd/words.h"

static char *
split(const char *text)
{
	struct strlist words = { 0 };
	struct buf joined = { 0 };

	words_split(text, &words);
	for (size_t i = 0; i < words.count; i++)
		buf_join(&joined, " ", words.items[i]);
	strlist_release(&words);
	return buf_detach(&joined);
}

TEST(splitting)
{
	static const char *const cases[][2] = {
		{ "frictionAngle", "friction angle" },
		{ "VTKRecorder", "vtk recorder" },
		{ "Law2_ScGeom6D_X", "law 2 sc geom 6d x" },
		{ "blockedDOFs", "blocked dofs" },
		{ "post2d", "post 2d" },
		{ "Peri3dController", "peri 3d controller" },
		{ "\"a\" OR b*", "a or b" },
		{ "Émile's façade", "emile s facade" },
		{ "cut\xC3", "cut" },
		{ " _. ", "" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_owned_string(split(cases[i][0]), cases[i][1]);
}

TEST(an_overlong_run_is_not_a_word)
{
	char text[WORD_MAX + 8] = { 0 };

	memset(text, 'x', WORD_MAX);
	assert_owned_string(split(text), text);
	memcpy(text + WORD_MAX, "x end", sizeof("x end"));
	assert_owned_string(split(text), "end");
}

TEST(folding_and_stemming)
{
	struct sb_stemmer *stemmer = stemmer_new();

	assert_owned_string(words_fold("Ig2_Sphère (x)"), "ig2spherex");
	assert_owned_string(
	    words_stems(stemmer, "How do I add rollingSpheres?"),
	    "add roll sphere");
	assert_owned_string(words_stems(stemmer, "a your"), "");
	stemmer_free(stemmer);
}

TEST(distance)
{
	char longer[300] = { 0 };

	assert_int_equal(spell_distance("young", "young", 2), 0);
	assert_int_equal(spell_distance("yuong", "young", 2), 1);
	assert_int_equal(spell_distance("yong", "young", 2), 1);
	assert_int_equal(spell_distance("yaungs", "young", 2), 2);
	assert_int_equal(spell_distance("", "ab", 2), 2);
	assert_int_equal(spell_distance("plate", "young", 2), 3);
	memset(longer, 'x', sizeof(longer) - 1);
	assert_int_equal(spell_distance(longer, longer, 2), 0);
	assert_int_equal(spell_distance(longer, longer + 1, 2), 3);
}

TEST(likeness)
{
	double typo = spell_likeness("frictmta", "frictmat");
	double start = spell_likeness("frict", "frictmat");
	double inside = spell_likeness("frict", "cohfrict");

	assert_true(spell_likeness("frictmat", "frictmat") == 1);
	assert_true(1 > typo && typo > SPELL_SLIP);
	assert_true(SPELL_SLIP > start && start > inside && inside > 0);
	assert_true(spell_likeness("kn", "ks") == 0);
	assert_true(spell_likeness("", "") == 0);
}

/* Each parameter as name|type|default; and then the result. */
static char *
parts(const char *line)
{
	struct signature signature;
	struct buf out = { 0 };

	signature_parse(line, &signature);
	for (size_t i = 0; i < signature.count; i++) {
		const struct parameter *p = &signature.parameters[i];

		buf_printf(&out, "%s|%s|%s;", p->name, p->type ? p->type : "",
		           p->default_value ? p->default_value : "");
	}
	buf_puts(&out, signature.returns ? signature.returns : "");
	signature_release(&signature);
	return buf_detach(&out);
}

TEST(signatures)
{
	static const char *const cases[][2] = {
		{ "f() -> None", "None" },
		{ "f(a: int = 1, b) -> float", "a|int|1;b||;float" },
		{ "f(*args, **kw)", "*args||;**kw||;" },
		{ "f(v=V(0, 1), d={1: 2})", "v||V(0, 1);d||{1: 2};" },
		{ "f(s=',)\\'', t=\"=\")", "s||',)\\'';t||\"=\";" },
		{ "f(a) -> tuple[int, int]\nf(b)", "a||;tuple[int, int]" },
		{ "f(a='open", "a||'open;" },
		{ "name\nf(a)", "" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_owned_string(parts(cases[i][0]), cases[i][1]);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(splitting),
		cmocka_unit_test(an_overlong_run_is_not_a_word),
		cmocka_unit_test(folding_and_stemming),
		cmocka_unit_test(distance),
		cmocka_unit_test(likeness),
		cmocka_unit_test(signatures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
