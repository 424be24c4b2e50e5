/* Preloaded: a file system with neither flock nor hard links, as some network mounts are. */
#include <errno.h>

#define FAIL(name, error)                  \
  int failing_##name(void) __asm__(#name); \
  int failing_##name(void) {               \
    errno = error;                         \
    return -1;                             \
  }

FAIL(flock, ENOSYS)
FAIL(link, EPERM)
FAIL(linkat, EPERM)
