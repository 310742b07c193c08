/* The embedded interpreter, with YADE loaded into it. */
#include "indexer/embed.h"

#include "common/path.h"
#include "common/text.h"
#include "indexer/worker.h"

#define LINKED_VERSION \
	Py_STRINGIFY(PY_MAJOR_VERSION) "." Py_STRINGIFY(PY_MINOR_VERSION)

/* Where not even root can create a file. */
#define NOWHERE "/proc"

/* Seconds. */
#define PATIENCE 20

/*
 * The extension of yade.qt initialises GLUT as it loads, and GLUT exits if
 * there is no display. The Makefile exports this function, which the dynamic
 * linker then prefers to GLUT's. We draw nothing.
 */
void glutInit(int *argc, char **argv);

void
glutInit(int *argc, char **argv)
{
	(void)argc;
	(void)argv;
}

struct version_query {
	const char *python;
	char answer[32];
};

static void
ask_version(int fd, void *context)
{
	const struct version_query *query = context;

	dup2(fd, STDOUT_FILENO);
	dup2(fd, STDERR_FILENO);
	execl(query->python, query->python, "-V", (char *)NULL);
}

static void
note_version(const char *line, void *context)
{
	struct version_query *query = context;

	if (text_starts(line, "Python "))
		snprintf(query->answer, sizeof query->answer, "%s",
		         line + strlen("Python "));
}

int
embed_check(const struct launcher *launcher, struct error *error)
{
	struct version_query query = { .python = launcher->python };
	struct worker worker = { ask_version, note_version, &query, PATIENCE };

	if (worker_run(&worker, error) != 0 || query.answer[0] == '\0')
		return error_set(error, "yade_failed",
		                 "cannot run %s, the Python of %s; check that "
		                 "this YADE starts",
		                 launcher->python, launcher->path);
	if (!text_starts(query.answer, LINKED_VERSION "."))
		return error_set(error, "wrong_python",
		                 "%s uses Python %s, but this program embeds "
		                 "Python " LINKED_VERSION
		                 "; rebuild it with: make YADE=%s",
		                 launcher->path, query.answer, launcher->path);
	return 0;
}

static void
prepare_environment(void)
{
	const char *prefix = getenv("YADE_PREFIX");

	if (prefix != NULL) {
		char *absolute = path_absolute(prefix);

		setenv("YADE_PREFIX", absolute, 1);
		free(absolute);
	}
	unsetenv("DISPLAY");
	unsetenv("WAYLAND_DISPLAY");
	unsetenv("XDG_CONFIG_HOME");
	/* A process with threads could not fork safely. */
	setenv("OMP_NUM_THREADS", "1", 1);
	setenv("OPENBLAS_NUM_THREADS", "1", 1);
}

/* Python derives its library path from the name of its program. */
static PyStatus
start_python(const char *python)
{
	PyPreConfig early;
	PyConfig config;
	PyStatus status;

	PyPreConfig_InitPythonConfig(&early);
	early.utf8_mode = 1;
	status = Py_PreInitialize(&early);
	if (PyStatus_Exception(status))
		return status;
	PyConfig_InitPythonConfig(&config);
	config.install_signal_handlers = 0;
	config.write_bytecode = 0;
	config.optimization_level = 0;
	status = PyConfig_SetBytesString(&config, &config.program_name, python);
	if (!PyStatus_Exception(status))
		status = Py_InitializeFromConfig(&config);
	PyConfig_Clear(&config);
	return status;
}

/*
 * Importing YADE moves an old configuration directory within HOME, and some
 * getters import mpi4py, which starts MPI and listens on the network. HOME
 * changes only now, so that Python has found the user's own packages.
 */
static bool
confine(const char *module_directory)
{
	PyObject *os = PyImport_ImportModule("os");
	PyObject *variables = py_get(os, "environ");
	PyObject *home = PyUnicode_FromString(NOWHERE);
	PyObject *entry = PyUnicode_DecodeFSDefault(module_directory);
	bool done =
	    variables && home && entry && chdir(NOWHERE) == 0 &&
	    PyMapping_SetItemString(variables, "HOME", home) == 0 &&
	    PyList_Insert(PySys_GetObject("path"), 0, entry) == 0 &&
	    !PyDict_SetItemString(PyImport_GetModuleDict(), "mpi4py", Py_None);

	Py_XDECREF(os);
	Py_XDECREF(variables);
	Py_XDECREF(home);
	Py_XDECREF(entry);
	return done;
}

static int
import_failed(struct error *error)
{
	char *why = py_take_error();

	error_format(error, "yade_failed", "could not be imported (%s)", why);
	free(why);
	return -1;
}

/* YADE makes one as it loads, and removes it only in an orderly exit. */
static void
remove_temporary_directory(void)
{
	PyObject *omega = PyDict_GetItemString(PyEval_GetBuiltins(), "O");
	char *file = NULL;

	if (omega != NULL)
		file = py_take_text(
		    PyObject_CallMethod(omega, "tmpFilename", NULL));
	if (file != NULL) {
		char *directory = path_directory(file);

		rmdir(directory);
		free(directory);
	}
	free(file);
}

int
embed_start(const struct launcher *launcher, struct model *model,
            struct error *error)
{
	PyObject *config;
	PyStatus status;

	prepare_environment();
	status = start_python(launcher->python);
	if (PyStatus_Exception(status))
		return error_set(error, "yade_failed",
		                 "has a Python that did not start (%s)",
		                 status.err_msg ? status.err_msg : "it exited");
	if (!confine(launcher->module_directory) ||
	    (config = PyImport_ImportModule("yade.config")) == NULL)
		return import_failed(error);
	remove_temporary_directory();
	model->yade_version = py_get_text(config, "version");
	model->yade_prefix = py_get_text(config, "prefix");
	model->yade_suffix = py_get_text(config, "suffix");
	model->python_version =
	    xstrndup(Py_GetVersion(), strcspn(Py_GetVersion(), " "));
	/* YADE can list a feature twice. */
	struct strlist features = { 0 };
	py_get_strings(config, "features", &features);
	for (size_t i = 0; i < features.count; i++)
		strlist_add_once(&model->features, features.items[i]);
	strlist_release(&features);
	Py_DECREF(config);
	if (model->yade_version == NULL)
		return error_set(error, "yade_failed", "states no version");
	return 0;
}

/* Registers an empty package, so that the real one's code is not run. */
static void
stand_in_for_package(const char *directory, const char *module)
{
	char *package =
	    xstrndup(module, (size_t)(strrchr(module, '.') - module));

	if (PyDict_GetItemString(PyImport_GetModuleDict(), package) == NULL) {
		PyObject *empty = PyImport_AddModule(package);
		PyObject *path =
		    Py_BuildValue("[N]", PyUnicode_DecodeFSDefault(directory));

		if (!empty || !path ||
		    PyObject_SetAttrString(empty, "__path__", path) != 0)
			PyErr_Clear();
		Py_XDECREF(path);
	}
	free(package);
}

static void
try_import(int fd, void *module)
{
	(void)fd;
	Py_XDECREF(PyImport_ImportModule(module));
}

static void
ignore_line(const char *line, void *context)
{
	(void)line;
	(void)context;
}

PyObject *
embed_import(const char *directory, const char *name, struct error *error)
{
	char *full = xasprintf("yade.%s", name);
	struct worker trial = { try_import, ignore_line, full, PATIENCE };
	PyObject *module = NULL;

	stand_in_for_package(directory, full);
	if (PyDict_GetItemString(PyImport_GetModuleDict(), full) != NULL ||
	    worker_run(&trial, error) == 0) {
		module = PyImport_ImportModule(full);
		if (module == NULL)
			import_failed(error);
	}
	free(full);
	return module;
}
