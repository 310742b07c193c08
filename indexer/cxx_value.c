/*
 * C++ initialisers, as Python expressions for a YADE script. Each add_
 * function returns false if it knows no spelling; `out` is then of no use.
 */
#include <stdlib.h>
#include <string.h>

#include "common/buf.h"
#include "common/strlist.h"
#include "common/text.h"
#include "indexer/cxx.h"
#include "indexer/scan.h"

#define DIGITS "0123456789"

static const struct {
	const char *cxx;
	const char *python;
} constants[] = {
	{ "true", "True" },
	{ "false", "False" },
	{ "nullptr", "None" },
	{ "NaN", "float('nan')" },
	{ "std::numeric_limits<Real>::quiet_NaN()", "float('nan')" },
	{ "std::numeric_limits<Real>::infinity()", "float('inf')" },
	{ "std::numeric_limits<Real>::max()", "sys.float_info.max" },
	{ "Mathr::MAX_REAL", "sys.float_info.max" },
	{ "Mathr::PI", "pi" },
	{ "M_PI", "pi" },
	{ "Body::ID_NONE", "-1" },
	{ "~0", "-1" },
	{ "Matrix3r::Zero()", "Matrix3.Zero" },
	{ "Matrix3r::Identity()", "Matrix3.Identity" },
	{ "Quaternionr::Identity()", "Quaternion.Identity" },
	{ "Vector3r::UnitX()", "Vector3(1, 0, 0)" },
	{ "Vector3r::UnitY()", "Vector3(0, 1, 0)" },
	{ "Vector3r::UnitZ()", "Vector3(0, 0, 1)" },
};

static bool add_value(struct buf *out, const char *cxx, const char *type);

static bool
is_eigen(const char *type)
{
	return text_starts(type, "Vector") || text_starts(type, "Matrix") ||
	       text_starts(type, "Quaternion") ||
	       text_starts(type, "AlignedBox");
}

/* What C++ makes of an empty initialiser. Eigen leaves its types unset. */
static bool
add_empty(struct buf *out, const char *type)
{
	if (text_starts(type, "list"))
		buf_puts(out, "[]");
	else if (text_starts(type, "dict"))
		buf_puts(out, "{}");
	else if (text_equal(type, "str"))
		buf_puts(out, "''");
	else if (text_among(type, strlen(type), "int float bool"))
		return add_value(out, "0", type);
	else if (is_upper(*type) && !is_eigen(type))
		buf_puts(out, "None");
	else
		return false;
	return true;
}

/* Reads a decimal literal; `*real` tells whether it is floating-point. */
static const char *
read_number(const char *at, struct buf *out, bool *real)
{
	size_t whole = strspn(at, DIGITS);

	if (whole > 1 && *at == '0') /* octal */
		return NULL;
	buf_add(out, whole ? at : "0", whole ? whole : 1);
	at += whole;
	*real = scan_take(&at, ".");
	size_t fraction = strspn(at, DIGITS);
	if (whole + fraction == 0)
		return NULL;
	if (fraction > 0)
		buf_printf(out, ".%.*s", (int)fraction, at);
	at += fraction;
	if (to_lower(*at) == 'e') {
		size_t sign = at[1] == '-' || at[1] == '+';
		size_t digits = strspn(at + 1 + sign, DIGITS);

		if (digits == 0)
			return NULL;
		buf_printf(out, "e%.*s", (int)(sign + digits), at + 1);
		at += 1 + sign + digits;
		*real = true;
	} else if (*real && fraction == 0) {
		buf_puts(out, ".0");
	}
	return at + strspn(at, "fFlLuU");
}

static const char *
read_operand(const char *at, struct buf *out, bool *real)
{
	if (scan_take(&at, "-"))
		buf_putc(out, '-');
	else
		scan_take(&at, "+");
	for (size_t i = 0; i < COUNT(constants); i++) {
		if (scan_take(&at, constants[i].cxx)) {
			buf_puts(out, constants[i].python);
			*real = true; /* it needs no ".0" */
			return at;
		}
	}
	return read_number(at, out, real);
}

/* Numbers and constants, with operators between them. */
static bool
add_arithmetic(struct buf *out, const char *at, const char *type)
{
	bool real = false; /* the term so far */
	bool alone = true;

	if (text_equal(type, "bool") && text_among(at, strlen(at), "0 1")) {
		buf_puts(out, *at == '0' ? "False" : "True");
		return true;
	}
	for (char sign = '+';; alone = false) {
		bool operand;

		at = read_operand(scan_space(at), out, &operand);
		if (!at)
			return false;
		real = operand || (real && (sign == '*' || sign == '/'));
		if (sign == '/' && !real) /* C++ would round */
			return false;
		at = scan_space(at);
		if (!*at)
			break;
		sign = *at++;
		if (!strchr("+-*/", sign))
			return false;
		buf_printf(out, " %c ", sign);
	}
	if (alone && !real && text_equal(type, "float"))
		buf_puts(out, ".0");
	return true;
}

static bool
add_string(struct buf *out, const char *cxx)
{
	const char *end = scan_string(cxx);

	if (*end || end - cxx < 2 || end[-1] != *cxx)
		return false;
	buf_putc(out, '\'');
	for (cxx++; cxx < end - 1; cxx++) {
		if (*cxx == '\\')
			buf_putc(out, *cxx++);
		else if (*cxx == '\'')
			buf_putc(out, '\\');
		buf_putc(out, *cxx);
	}
	buf_putc(out, '\'');
	return true;
}

/* vector<T>(count) and vector<T>(count, value), of the type "list[T]". */
static bool
add_list(struct buf *out, const char *type, const struct strlist *arguments)
{
	const char *value = arguments->count > 1 ? arguments->items[1] : "";
	char *element = xstrndup(type + 5, strlen(type) - 6);
	long count;

	buf_putc(out, '[');
	bool known = arguments->count <= 2 &&
	             text_to_long(arguments->items[0], 0, 1000000, &count) &&
	             add_value(out, value, element);
	buf_putc(out, ']');
	if (known && count != 1)
		buf_printf(out, " * %ld", count);
	free(element);
	return known;
}

static bool
add_call(struct buf *out, const char *name, const struct strlist *arguments)
{
	buf_printf(out, "%s(", name);
	for (size_t i = 0; i < arguments->count; i++) {
		buf_puts(out, i > 0 ? ", " : "");
		if (!add_value(out, arguments->items[i], ""))
			return false;
	}
	buf_putc(out, ')');
	return true;
}

/* Vector3r::Zero() and Vector6i::Ones(). */
static bool
add_filled(struct buf *out, const char *callee)
{
	const char *at = callee;

	if (!scan_take(&at, "Vector") || !is_digit(at[0]) ||
	    (at[1] != 'r' && at[1] != 'i') ||
	    !(text_equal(at + 2, "::Zero") || text_equal(at + 2, "::Ones")))
		return false;
	buf_printf(out, "Vector%c%s(", at[0], at[1] == 'i' ? "i" : "");
	for (int i = 0; i < at[0] - '0'; i++)
		buf_printf(out, "%s%d", i > 0 ? ", " : "", at[4] == 'O');
	buf_putc(out, ')');
	return true;
}

/* A constructor, a cast or a function, whose name cxx_type() made `name`. */
static bool
add_applied(struct buf *out, const char *callee, const char *name,
            const struct strlist *arguments)
{
	if (scan_take(&name, "make_shared[")) {
		buf_printf(out, "%.*s()", (int)strlen(name) - 1, name);
		return arguments->count == 0;
	}
	if (arguments->count == 0)
		return add_filled(out, callee) ||
		       ((!is_upper(*name) || strstr(callee, "_ptr<")) &&
		        add_empty(out, name));
	if (text_starts(name, "list["))
		return add_list(out, name, arguments);
	if (text_starts(name, "tuple["))
		return add_call(out, "", arguments);
	if (is_eigen(name) || text_among(name, strlen(name), "pow sqrt"))
		return add_call(out, name, arguments);
	return arguments->count == 1 &&
	       (text_among(name, strlen(name), "float str") ||
	        strstr(callee, "_ptr<")) &&
	       add_value(out, arguments->items[0], name);
}

/* "callee(arguments)"; with no callee, the comma operator. */
static bool
add_parenthesised(struct buf *out, const char *cxx, const char *type)
{
	const char *at = scan_until(cxx, "(");
	char *callee = scan_copy(cxx, at);
	char *name = cxx_type(callee);
	struct strlist arguments = { 0 };
	bool known = false;

	if (text_equal(at, "()"))
		at++;
	while (*at == '(' || *at == ',') {
		const char *start = at + 1;

		at = scan_until(start, ",)");
		strlist_take(&arguments, scan_copy(start, at));
	}
	if (text_equal(at, ")") && name)
		known = add_applied(out, callee, name, &arguments);
	else if (text_equal(at, ")") && !*callee && arguments.count > 0)
		known =
		    add_value(out, arguments.items[arguments.count - 1], type);
	strlist_release(&arguments);
	free(name);
	free(callee);
	return known;
}

static bool
add_value(struct buf *out, const char *cxx, const char *type)
{
	size_t start = out->length;

	if (!*cxx)
		return add_empty(out, type);
	if (*cxx == '"' || *cxx == '\'')
		return add_string(out, cxx);
	if (scan_take(&cxx, "new ")) {
		size_t length = text_ident_length(cxx);

		buf_printf(out, "%.*s()", (int)length, cxx);
		return length > 0 &&
		       (!cxx[length] || text_equal(cxx + length, "()"));
	}
	if (add_arithmetic(out, cxx, type))
		return true;
	buf_truncate(out, start);
	return add_parenthesised(out, cxx, type);
}

char *
cxx_value(const char *cxx, const char *python_type)
{
	struct buf out = { 0 };

	if (!cxx || strlen(cxx) > CXX_MAX_LENGTH)
		return NULL;
	char *trimmed = scan_copy(cxx, cxx + strlen(cxx));
	bool known = add_value(&out, trimmed, python_type ? python_type : "");

	free(trimmed);
	if (known)
		return buf_detach(&out);
	buf_release(&out);
	return NULL;
}
