/* What the fuzz targets share. A target aborts when a promise is broken. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/json.h"
#include "common/utf8.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(truth)                                                         \
	((truth) ? (void)0                                                     \
	         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, \
	                    #truth),                                           \
	            abort()))

/* The input up to its first NUL, which the caller frees. */
static inline char *
fuzz_text(const uint8_t *data, size_t size)
{
	return xstrndup(size > 0 ? (const char *)data : "", size);
}

/* Requires one line of JSON in valid UTF-8. */
static inline void
fuzz_require_json(const char *text)
{
	struct error error;
	cJSON *value = json_parse(text, strlen(text), &error);

	REQUIRE(value != NULL);
	REQUIRE(utf8_valid(text) && strchr(text, '\n') == NULL);
	cJSON_Delete(value);
}

/* Requires that a reply prints within `budget` bytes, and frees it. */
static inline void
fuzz_require_reply(cJSON *reply, size_t budget)
{
	char *text = json_print(reply);

	fuzz_require_json(text);
	REQUIRE(strlen(text) <= budget);
	free(text);
	cJSON_Delete(reply);
}

#endif
