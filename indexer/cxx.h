/* C++ types and values as a Python user knows them. The caller owns results. */
#ifndef INDEXER_CXX_H
#define INDEXER_CXX_H

/* Longer text, in bytes, gives null. It bounds the depth of recursion. */
#define CXX_MAX_LENGTH 1024

/* "vector<Real>" gives "list[float]". Null if `cxx` is null or no type. */
char *cxx_type(const char *cxx);

/*
 * "Vector3r::Zero()" gives "Vector3(0, 0, 0)". Null if `cxx` is null or has no
 * Python spelling. `python_type`, from cxx_type(), may be null; with it, 0 is
 * False for a bool and 0.0 for a float, and an empty `cxx` is [] for a list.
 */
char *cxx_value(const char *cxx, const char *python_type);

#endif
