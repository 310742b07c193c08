/* The version of the programs and the library. The Makefile reads it too. */
#ifndef COMMON_VERSION_H
#define COMMON_VERSION_H

#define PROJECT_VERSION "1.0.0"

#endif
