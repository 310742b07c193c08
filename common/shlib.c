/* Loading a shared library and finding its functions. */
#include "common/shlib.h"

#include <dlfcn.h>
#include <string.h>

int
shlib_load(const char *soname, const struct shlib_function *functions,
           size_t count, struct error *error)
{
	void *library = dlopen(soname, RTLD_LAZY), *address = library;

	for (size_t i = 0; i < count && address != NULL; i++) {
		address = dlsym(library, functions[i].name);
		memcpy(functions[i].pointer, (void *)&address, sizeof(address));
	}
	if (address == NULL)
		return error_set(error, "library_missing",
		                 "cannot load %s (%s); install the package "
		                 "that has it",
		                 soname, dlerror());
	return 0;
}
