/* Taking apart a Python signature. */
#include "searchd/signature.h"

#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "common/text.h"

/* Takes the text up to one of `stops` outside brackets and quotes. */
static char *
take_until(const char **at, const char *stops)
{
	const char *p = *at;
	size_t depth = 0;
	char quote = '\0';

	for (; *p != '\0' && *p != '\n'; p++) {
		if (quote != '\0') {
			if (*p == '\\' && p[1] != '\0')
				p++;
			else if (*p == quote)
				quote = '\0';
		} else if (depth == 0 && strchr(stops, *p) != NULL) {
			break;
		} else if (*p == '\'' || *p == '"') {
			quote = *p;
		} else if (strchr("([{", *p) != NULL) {
			depth++;
		} else if (strchr(")]}", *p) != NULL && depth > 0) {
			depth--;
		}
	}
	char *taken = text_trim(xstrndup(*at, (size_t)(p - *at)));
	*at = p;
	return taken;
}

/* The same after `mark`, or null if that is not next. */
static char *
take_after(const char **at, const char *mark, const char *stops)
{
	if (!text_starts(*at, mark))
		return NULL;
	*at += strlen(mark);
	return take_until(at, stops);
}

void
signature_parse(const char *line, struct signature *signature)
{
	const char *p = line + strcspn(line, "(\n");

	*signature = (struct signature){ 0 };
	while ((*p == '(' || *p == ',') && *++p != ')') {
		struct parameter *parameter =
		    PUSH(signature->parameters, signature->count);

		parameter->name = take_until(&p, ":=,)");
		parameter->type = take_after(&p, ":", "=,)");
		parameter->default_value = take_after(&p, "=", ",)");
	}
	signature->returns = take_after(&p, ") -> ", "");
}

void
signature_release(struct signature *signature)
{
	for (size_t i = 0; i < signature->count; i++) {
		free(signature->parameters[i].name);
		free(signature->parameters[i].type);
		free(signature->parameters[i].default_value);
	}
	free(signature->parameters);
	free(signature->returns);
	*signature = (struct signature){ 0 };
}
