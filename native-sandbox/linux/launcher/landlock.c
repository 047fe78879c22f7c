/* The kernel's Documentation/userspace-api/landlock.rst lists the rights and the version that added each. */
#include "launcher.h"
#include <sys/stat.h>

enum {
  EXECUTE = 1 << 0, WRITE_FILE = 1 << 1, READ_FILE = 1 << 2, READ_DIR = 1 << 3, MAKE_CHAR = 1 << 6, MAKE_BLOCK = 1 << 11,
  TRUNCATE = 1 << 14, IOCTL_DEV = 1 << 15, RESOLVE_UNIX = 1 << 16,
  FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV | RESOLVE_UNIX,
  SCOPE_ABSTRACT_UNIX = 1 << 0, SCOPE_SIGNAL = 1 << 1,
  CREATE_RULESET_VERSION = 1, RULE_PATH_BENEATH = 1,
};

struct __attribute__((packed)) path_rule {
  uint64_t rights;
  int32_t file;
};

int landlock_abi(void) {
  long version = syscall(SYS_landlock_create_ruleset, NULL, 0, CREATE_RULESET_VERSION);
  return version < 0 ? 0 : version;
}

static void allow(int ruleset, const char *path, uint64_t rights) {
  struct stat entry;
  int file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (file < 0) return; /* what is missing stays denied */
  if (fstat(file, &entry)) fail(path);
  struct path_rule rule = {rights, file};
  if (!S_ISDIR(entry.st_mode)) rule.rights &= FILE_RIGHTS;
  if (!S_ISLNK(entry.st_mode) && syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0)) fail(path);
  close(file);
}

void restrict_paths(const struct options *options) {
  int abi = options->landlock_abi;
  /* Version 1 forbids every rename between folders, which builds need. The mounts of bwrap confine writes without it. */
  if (abi < 2 && options->confinement == INSIDE_BWRAP) return;
  uint64_t handled = (1 << (abi >= 9 ? 17 : abi >= 5 ? 16 : abi >= 3 ? 15 : 14)) - 1;
  struct { uint64_t files, network, scopes; } attributes = {handled, 0, 0};
  if (abi >= 6 && options->network != NET_PRIVATE) attributes.scopes |= SCOPE_ABSTRACT_UNIX;
  if (abi >= 6 && options->confinement == ALONE) attributes.scopes |= SCOPE_SIGNAL;
  int ruleset = syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
  if (ruleset < 0) fail("creating the Landlock ruleset");

  allow(ruleset, "/", READ_DIR);
  for (char **path = options->readable; *path; path++) allow(ruleset, *path, READ_FILE | EXECUTE);
  /* Writing does not bring reading, so that a file can be hidden in a writable folder. */
  uint64_t writing = handled & ~(READ_FILE | EXECUTE | MAKE_CHAR | MAKE_BLOCK);
  for (char **path = options->writable; *path; path++) allow(ruleset, *path, writing);
  /* /dev/stdout leads to the program's own terminal. */
  struct path_rule terminal = {handled & (READ_FILE | WRITE_FILE | IOCTL_DEV), STDIN_FILENO};
  if (options->tty && syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &terminal, 0)) fail("the terminal");
  if (syscall(SYS_landlock_restrict_self, ruleset, 0)) fail("entering the Landlock ruleset");
}
