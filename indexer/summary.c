/* The summary of a text. */
#include "indexer/summary.h"

#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "common/text.h"

/* A sentence shorter than this says too little by itself. */
#define SHORTEST 24

static bool
ends_abbreviation(const char *start, const char *dot)
{
	static const char *const known[] = {
		"e.g", "i.e", "cf", "vs", "eq", "Eq", "al", "fig", "Fig", "resp"
	};
	const char *word = dot;

	while (word > start && (is_alpha(word[-1]) || word[-1] == '.'))
		word--;
	for (size_t i = 0; i < COUNT(known); i++)
		if ((size_t)(dot - word) == strlen(known[i]) &&
		    text_starts(word, known[i]))
			return true;
	return false;
}

char *
summary_of(const char *text)
{
	const char *end = text += strspn(text, TEXT_SPACE);
	bool formula = false;
	int depth = 0;

	while (*end != '\0' && *end != '\n') {
		char c = *end++;

		formula ^= c == '$';
		depth += (c == '(') - (c == ')');
		if (c == '.' && end[0] == ' ' && !is_lower(end[1]) &&
		    !formula && depth <= 0 && end - text >= SHORTEST &&
		    !ends_abbreviation(text, end - 1))
			break;
	}
	char *sentence = xstrndup(text, (size_t)(end - text));
	char *summary = text_shorten(sentence, SUMMARY_LIMIT);
	free(sentence);
	return summary;
}
