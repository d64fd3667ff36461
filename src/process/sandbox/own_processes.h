// Sanitizers and virtual machines read about themselves in /proc. Landlock could lend only all of
// that, with every other process's command line. So Reckon opens these few files for a build.
#pragma once

#include <sys/types.h>

// A descriptor for reading `path`, if that is such a file, of a descendant of `supervisor`; or -1.
// `caller` is the thread that "self" stands for.
int own_process_file_open(const char *path, pid_t caller, pid_t supervisor);
