#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The launcher reports on this socket, a line at a time. When the other end closes, the process tree ends. */
#define LIFELINE 3

/* Newer than the headers of some distributions, and the same on every architecture. */
enum { NR_FCHMODAT2 = 452, NR_SETXATTRAT = 463, NR_REMOVEXATTRAT = 466, NR_FILE_SETATTR = 469 };

struct options {
  bool tty, merge_output;
  enum { UNCONFINED, INSIDE_BWRAP, ALONE } confinement;
  enum { NET_HOST, NET_PRIVATE, NET_OWN_LISTENERS } network;
  const char *listeners; /* the folder in which an agent's launchers record their listening sockets */
  int landlock_abi;
  char **readable, **writable, **argv; /* each ends with NULL */
};

_Noreturn void fail(const char *what);

/* supervise.c */
int supervise(const struct options *options);
void signal_descendants(int signal);

/* landlock.c */
int landlock_abi(void);
void restrict_paths(const struct options *options);

/* seccomp.c */
void restrict_syscalls(const struct options *options);

/* broker.c */
struct metadata_call {
  int number, folder_arg, path_arg, flags_arg, mode_arg; /* -1 where the call has none */
  bool follows_links;
};
extern const struct metadata_call METADATA_CALLS[];
extern const size_t METADATA_CALL_COUNT;
void serve_requests(const struct options *options, int listener);
