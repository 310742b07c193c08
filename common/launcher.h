/* Finding a YADE and reading its launcher, the script that users start. */
#ifndef COMMON_LAUNCHER_H
#define COMMON_LAUNCHER_H

#include "common/error.h"

/* Absolute paths, which the structure owns. */
struct launcher {
	char *path;             /* /usr/bin/yade */
	char *python;           /* the interpreter that runs it */
	char *module_directory; /* holds the package yade; for sys.path */
};

/*
 * `name` is a path or a program on PATH. If it is null, the first working one
 * of yade, yadedaily and any other build on PATH is taken. Nothing is run.
 * The error's code is "yade_not_found" if `name` is null, else "bad_launcher".
 */
int launcher_find(const char *name, struct launcher *launcher,
                  struct error *error);

void launcher_release(struct launcher *launcher);

#endif
