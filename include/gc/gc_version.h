/* The release of libgc whose interface these headers give. It is not Gleaner's own version. */
#ifndef GC_VERSION_H
#define GC_VERSION_H

/* Build scripts search this file for these three names. */
#define GC_TMP_VERSION_MAJOR 8
#define GC_TMP_VERSION_MINOR 2
#define GC_TMP_VERSION_MICRO 2

#ifndef GC_VERSION_MAJOR
#  define GC_VERSION_MAJOR GC_TMP_VERSION_MAJOR
#  define GC_VERSION_MINOR GC_TMP_VERSION_MINOR
#  define GC_VERSION_MICRO GC_TMP_VERSION_MICRO
#endif

#endif
