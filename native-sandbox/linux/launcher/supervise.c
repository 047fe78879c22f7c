/* Runs a program as the reaper of all its descendants, so that none escapes by forking twice or by setsid. */
#include "launcher.h"
#include <dirent.h>
#include <linux/capability.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* Long enough for git and compilers to remove their lock files. */
#define GRACE_MS 500
#define TICK_MS 10

static pid_t parent_of(pid_t pid) {
  char text[512];
  snprintf(text, sizeof text, "/proc/%d/stat", pid);
  int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length > 0 ? length : 0] = 0;
  char *name_end = strrchr(text, ')'); /* "PID (NAME) STATE PARENT" */
  return name_end ? atoi(name_end + 4) : 0;
}

void signal_descendants(int signal) {
  DIR *all = opendir("/proc");
  if (!all) return;
  pid_t self = getpid();
  for (struct dirent *entry; (entry = readdir(all));) {
    pid_t pid = atoi(entry->d_name), ancestor = pid;
    if (pid <= 0 || pid == self) continue;
    while (ancestor > 1 && ancestor != self) ancestor = parent_of(ancestor);
    if (ancestor == self) kill(pid, signal);
  }
  closedir(all);
}

/* Node's own "pipes" are sockets, on which `> /dev/stdout` fails. So the program writes to a real pipe, and a relay
 * ends the stream once the program has exited, whoever else still holds that pipe. */
struct relay {
  int pipe[2], to;
  pthread_t thread;
};
static int program_exited;

static ssize_t forward(int from, int to) {
  char buffer[65536];
  ssize_t length = read(from, buffer, sizeof buffer);
  for (ssize_t sent = 0, step; to >= 0 && sent < length; sent += step) {
    if ((step = write(to, buffer + sent, length - sent)) < 0) break;
  }
  return length;
}

static void *discard_output(void *argument) {
  struct relay *relay = argument;
  while (forward(relay->pipe[0], -1) > 0) {}
  return NULL;
}

static void *relay_output(void *argument) {
  struct relay *relay = argument;
  struct pollfd events[] = {{relay->pipe[0], POLLIN, 0}, {program_exited, POLLIN, 0}};
  bool open = true;
  while (open && poll(events, COUNT(events), -1) > 0 && !events[1].revents) open = forward(relay->pipe[0], relay->to) > 0;
  int waiting = 0;
  ioctl(relay->pipe[0], FIONREAD, &waiting);
  for (ssize_t length = 1; waiting > 0 && length > 0; waiting -= length) length = forward(relay->pipe[0], relay->to);
  shutdown(relay->to, SHUT_WR);
  /* A server left in the background must neither block on its log nor die of SIGPIPE. */
  pthread_t drain;
  if (open) pthread_create(&drain, NULL, discard_output, relay);
  return NULL;
}

static _Noreturn void start_program(const struct options *options, struct relay *relays, int relay_count) {
  if (options->tty) {
    setpgid(0, 0);
    tcsetpgrp(STDIN_FILENO, getpid());
  } else {
    setsid();
    dup2(relays[0].pipe[1], STDOUT_FILENO);
    dup2(relays[relay_count - 1].pipe[1], STDERR_FILENO);
  }
  if (options->confinement) restrict_paths(options);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  execvp(options->argv[0], options->argv);
  fail(options->argv[0]);
}

static void drop_privileges(void) {
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[2] = {0};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || syscall(SYS_capset, &header, none)) fail("dropping privileges");
}

/* A descriptor that the host leaked, such as another terminal's, would reach past the sandbox. */
static void close_inherited_from(int first) {
  DIR *all = opendir("/proc/self/fd");
  if (!all) fail("/proc/self/fd");
  for (struct dirent *entry; (entry = readdir(all));) {
    int file = atoi(entry->d_name);
    if (file >= first && file != dirfd(all)) close(file);
  }
  closedir(all);
}

int supervise(const struct options *options) {
  sigset_t all, watched;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD), sigaddset(&watched, SIGHUP), sigaddset(&watched, SIGTERM);
  close_inherited_from(options->tty ? LIFELINE : LIFELINE + 1);
  if (!options->tty) fcntl(LIFELINE, F_SETFD, FD_CLOEXEC);
  if (options->confinement) drop_privileges(), restrict_syscalls(options);
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) || prctl(PR_SET_PDEATHSIG, SIGHUP) || prctl(PR_SET_DUMPABLE, 0)) fail("prctl");

  static struct relay relays[] = {{.to = STDOUT_FILENO}, {.to = STDERR_FILENO}};
  int relay_count = options->tty ? 0 : options->merge_output ? 1 : 2;
  int signals = signalfd(-1, &watched, SFD_CLOEXEC);
  if (signals < 0 || (program_exited = eventfd(0, EFD_CLOEXEC)) < 0) fail("signalfd");
  for (int i = 0; i < relay_count; i++) {
    if (pipe2(relays[i].pipe, O_CLOEXEC)) fail("pipe");
  }
  int closed_by_exec[2];
  if (pipe2(closed_by_exec, O_CLOEXEC)) fail("pipe");
  pid_t program = fork();
  if (program < 0) fail("fork");
  if (program == 0) start_program(options, relays, relay_count);
  close(closed_by_exec[1]);
  forward(closed_by_exec[0], -1);
  if (!options->tty) dprintf(LIFELINE, "started\n"); /* after the error, if there was one */
  for (int i = 0; i < relay_count; i++) {
    close(relays[i].pipe[1]);
    if ((errno = pthread_create(&relays[i].thread, NULL, relay_output, &relays[i]))) kill(program, SIGKILL), fail("thread");
  }

  /* A terminal is its own lifeline: it hangs up when Bridle goes. */
  struct pollfd events[] = {{signals, POLLIN, 0}, {options->tty ? STDIN_FILENO : LIFELINE, options->tty ? 0 : POLLIN, 0}};
  int exit_code = 0, grace_left = GRACE_MS;
  for (bool ending = false;;) {
    int ready = poll(events, ending ? 1 : 2, ending ? TICK_MS : -1), status;
    struct signalfd_siginfo received = {.ssi_signo = SIGCHLD};
    if (events[0].revents && read(signals, &received, sizeof received) < 0) continue;
    bool must_end = events[1].revents || received.ssi_signo != SIGCHLD;
    pid_t reaped;
    while ((reaped = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
      if (reaped != program) continue;
      exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      eventfd_write(program_exited, 1);
      if (options->tty) must_end = true;
      else dprintf(LIFELINE, "exit %d\n", exit_code);
    }
    if (reaped < 0) break;
    if (ending && (grace_left -= ready ? 1 : TICK_MS) <= 0) signal_descendants(SIGKILL);
    if (must_end && !ending) {
      ending = true;
      signal_descendants(options->tty ? SIGHUP : SIGTERM);
    }
  }
  if (!options->tty) dprintf(LIFELINE, "ended\n");
  for (int i = 0; i < relay_count; i++) pthread_join(relays[i].thread, NULL);
  return exit_code;
}
