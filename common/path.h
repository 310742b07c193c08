/* Where things are. The caller owns every result. */
#ifndef COMMON_PATH_H
#define COMMON_PATH_H

/* The path without its last component; "." if it has only one. */
char *path_directory(const char *path);

/* The path from the root, without resolving links. It need not exist. */
char *path_absolute(const char *path);

/* The running program's own file. */
char *path_self(void);

/* `name` among the data installed with the program: ../share/yade-mcp/. */
char *path_shared(const char *name);

/* `name` under the home directory. */
char *path_home(const char *name);

/* `name` among the user's own data: $XDG_DATA_HOME/yade-mcp/. */
char *path_user_data(const char *name);

/*
 * `name` among what running sessions leave for each other. It follows from
 * HOME alone, because MCP clients drop other variables.
 */
char *path_state(const char *name);

/* An executable file, looked up on PATH if `name` has no slash; or null. */
char *path_find_program(const char *name);

/* TMPDIR, or /tmp. Unlike the others, this is borrowed. */
const char *path_temporary(void);

#endif
