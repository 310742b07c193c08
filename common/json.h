/*
 * cJSON, made safe for other people's data. Always parse and print through
 * this module. On its own, cJSON cuts a string at \u0000 or a bad escape,
 * refuses a whole text for one lone surrogate, rounds numbers when it prints
 * them, passes invalid UTF-8 on and matches keys without regard to case.
 */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <cjson/cJSON.h>
#include <stdbool.h>

#include "common/error.h"

/*
 * How a parsed string holds U+0000. It is not valid UTF-8, so utf8_valid()
 * refuses it; json_print() writes it as \u0000 again.
 */
#define JSON_NUL "\xC0\x80"

/*
 * Parses exactly one value; null on error. A lone surrogate becomes U+FFFD.
 * Numbers keep their spelling, and print as they were written. Strings may
 * hold invalid UTF-8.
 */
cJSON *json_parse(const char *bytes, size_t length, struct error *error);

/* The same, but Python's bare NaN and Infinity are read, as strings. */
cJSON *json_parse_python(const char *bytes, size_t length, struct error *error);

/* One line of valid UTF-8, which the caller frees. */
char *json_print(const cJSON *value) NEVER_NULL;

/* The length of what json_print() gives. */
size_t json_size(const cJSON *value);

cJSON *json_object(void) NEVER_NULL;
cJSON *json_array(void) NEVER_NULL;

/*
 * Members of an object. The object may be null, or not an object; a member
 * that is absent or of another type gives null, false or `fallback`.
 */
cJSON *json_get(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key, double fallback);
bool json_true(const cJSON *object, const char *key);

/*
 * These set a member, in place of any with that key. A null `value` or `text`
 * sets nothing. json_set() takes the value over and returns it.
 */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
void json_set_string(cJSON *object, const char *key, const char *text);
void json_set_number(cJSON *object, const char *key, double number);
void json_set_bool(cJSON *object, const char *key, bool truth);
void json_set_format(cJSON *object, const char *key, const char *format, ...)
    PRINTF_LIKE(3, 4);
void json_set_strings(cJSON *object, const char *key, char *const *items,
                      size_t count);

/* Sets a copy of the member `key` of `from`, unless it is absent or null. */
void json_copy(cJSON *object, const cJSON *from, const char *key);

/* Appends to an array, which takes the value over; returns the value. */
cJSON *json_push(cJSON *array, cJSON *value);

#endif
