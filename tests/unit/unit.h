/* cmocka, with the headers that it needs first. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Compares an allocated string, then frees it. */
#define assert_owned_string(actual, expected)         \
	do {                                          \
		char *owned = (actual);               \
		assert_non_null(owned);               \
		assert_string_equal(owned, expected); \
		free(owned);                          \
	} while (0)

#endif
