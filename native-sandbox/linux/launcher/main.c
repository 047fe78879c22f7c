/* The part of Bridle's Linux sandbox that Node cannot do itself.
 *   abi                       print the kernel's Landlock version
 *   hold                      be process 1 of an agent's namespaces until standard input closes
 *   join PID NETWORK ARGV     run ARGV in those namespaces; NETWORK is "private" or "host"
 *   run [OPTIONS] -- ARGV     run ARGV, confined if the options say so, and own every process that it starts */
#include "launcher.h"
#include <getopt.h>
#include <sched.h>
#include <sys/wait.h>

static int report_to = LIFELINE;

_Noreturn void fail(const char *what) {
  dprintf(report_to, "error %s: %s\n", what, strerror(errno));
  _exit(127);
}

static int hold(void) {
  char byte;
  signal(SIGCHLD, SIG_IGN);
  prctl(PR_SET_DUMPABLE, 1); /* "join" opens this process's namespaces */
  if (write(STDOUT_FILENO, "\n", 1) != 1) return 1;
  /* Only the processes of a supervisor that was killed become ours. A byte asks for their end. */
  while (read(STDIN_FILENO, &byte, 1) == 1) {
    for (int round = 0; round < 3; round++) signal_descendants(SIGKILL);
  }
  return 0;
}

static int join(const char *holder, bool private_network, char **argv) {
  const char *kinds[] = {"user", "mnt", "pid", "net"};
  int namespaces[COUNT(kinds)], count = COUNT(kinds) - !private_network, status;
  for (int i = 0; i < count; i++) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/ns/%s", holder, kinds[i]);
    if ((namespaces[i] = open(path, O_RDONLY | O_CLOEXEC)) < 0) fail(path);
  }
  for (int i = 0; i < count; i++) {
    if (setns(namespaces[i], 0)) fail("setns");
  }
  /* Blocked in bwrap too, so that a hang-up reaches the supervisor alone and this process outlasts the tree. */
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD), sigaddset(&watched, SIGHUP), sigaddset(&watched, SIGTERM);
  sigprocmask(SIG_BLOCK, &watched, NULL);
  pid_t child = fork(); /* only a child enters the PID namespace */
  if (child < 0) fail("fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execv(argv[0], argv);
    fail(argv[0]);
  }
  for (int received = 0; waitpid(child, &status, WNOHANG) == 0;) {
    if (sigwait(&watched, &received) || received == SIGCHLD) continue;
    kill(0, SIGHUP);
    waitpid(child, &status, 0);
    break;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run(int argc, char **argv) {
  static struct options options;
  char **readable = options.readable = calloc(argc, sizeof(char *));
  char **writable = options.writable = calloc(argc, sizeof(char *));
  if (!readable || !writable) fail("calloc");
  for (int flag; (flag = getopt(argc, argv, "+tmBLpl:a:r:w:")) != -1;) {
    switch (flag) {
      case 't': options.tty = true, report_to = STDERR_FILENO; break;
      case 'm': options.merge_output = true; break;
      case 'B': options.confinement = INSIDE_BWRAP; break;
      case 'L': options.confinement = ALONE; break;
      case 'p': options.network = NET_PRIVATE; break;
      case 'l': options.network = NET_OWN_LISTENERS, options.listeners = optarg; break;
      case 'a': options.landlock_abi = atoi(optarg); break;
      case 'r': *readable++ = optarg; break;
      case 'w': *writable++ = optarg; break;
      default: return 2;
    }
  }
  options.argv = argv + optind;
  return *options.argv ? supervise(&options) : 2;
}

int main(int argc, char **argv) {
  const char *verb = argc > 1 ? argv[1] : "";
  if (fcntl(LIFELINE, F_GETFD) < 0) report_to = STDERR_FILENO;
  if (!strcmp(verb, "abi")) return printf("%d\n", landlock_abi()) < 0;
  if (!strcmp(verb, "hold")) return hold();
  if (!strcmp(verb, "join") && argc > 4) return join(argv[2], !strcmp(argv[3], "private"), argv + 4);
  if (!strcmp(verb, "run")) return run(argc - 1, argv + 1);
  fputs("This program is started by Bridle.\n", stderr);
  return 2;
}
