/*
 * Loading a shared library when it is first needed. libcurl and libmicrohttpd
 * bring thirty others, for TLS, Kerberos and LDAP, which would be a third of
 * the memory and most of the start of a process that only searches.
 */
#ifndef COMMON_SHLIB_H
#define COMMON_SHLIB_H

#include <stddef.h>

#include "common/error.h"

struct shlib_function {
	const char *name;
	void *pointer; /* to the function pointer that is to be set */
};

/*
 * For a structure named `table` whose members are a library's functions
 * without their prefix: a member's declaration, and its shlib_function.
 */
#define SHLIB_MEMBER(prefix, name) __typeof__(prefix##name) *(name);
#define SHLIB_FUNCTION(table, prefix, name) { #prefix #name, &(table).name },

/* Fails with "library_missing". The library is never unloaded. */
int shlib_load(const char *soname, const struct shlib_function *functions,
               size_t count, struct error *error);

#endif
