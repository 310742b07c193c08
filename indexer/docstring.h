/* Takes one of YADE's docstrings apart into readable text and facts. */
#ifndef INDEXER_DOCSTRING_H
#define INDEXER_DOCSTRING_H

#include "common/strlist.h"

/* An attribute that only the docstring of its class describes. */
struct static_attribute {
	char *name;          /* without the class: div */
	char *default_value; /* C++ text, for cxx_value(); may be null */
	char *raw_doc;       /* for docstring_parse(); may be empty */
};

/* All strings are valid UTF-8. A part that is absent is null. */
struct docstring {
	/*
	 * A line for each paragraph, list item or parameter; blank lines
	 * between paragraphs. Preformatted lines, and only those, are indented
	 * by 4 spaces. Formulas are LaTeX between dollar signs.
	 */
	char *text;
	char *signature;         /* Boost.Python's, one line an overload */
	char *type;              /* C++ text, for cxx_type() */
	char *default_value;     /* C++ text, for cxx_value() */
	unsigned flags;          /* enum yadeapi_flag */
	struct strlist see_also; /* dotted, without yade. or yade.wrapper. */
	struct static_attribute *statics;
	size_t static_count;
};

/*
 * Fills all of `out`. `raw` may be null, or any bytes. With `drop_self`, each
 * signature loses its first argument.
 */
void docstring_parse(const char *raw, bool drop_self, struct docstring *out);

void docstring_release(struct docstring *doc);

#endif
