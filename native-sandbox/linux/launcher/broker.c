/* Judges connections and changes of file metadata. It makes a connection or a chmod itself, from its own copy of the
 * arguments, because a program could change them between a check and the kernel's use of them. */
#include "launcher.h"
#include <limits.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <sys/un.h>

#define LET_THE_KERNEL_DO_IT INT_MIN
#define TCP_LISTENING 0x0A
#define AUTO_CLOSE __attribute__((cleanup(close_if_open)))

const struct metadata_call METADATA_CALLS[] = {
#ifdef SYS_chmod
    {SYS_chmod, -1, 0, -1, 1, true},        {SYS_chown, -1, 0, -1, -1, true},
    {SYS_lchown, -1, 0, -1, -1, false},     {SYS_utime, -1, 0, -1, -1, true},
    {SYS_utimes, -1, 0, -1, -1, true},      {SYS_futimesat, 0, 1, -1, -1, true},
#endif
    {SYS_fchmod, 0, -1, -1, 1, true},       {SYS_fchmodat, 0, 1, -1, 2, true},
    {NR_FCHMODAT2, 0, 1, 3, 2, true},       {SYS_fchown, 0, -1, -1, -1, true},
    {SYS_fchownat, 0, 1, 4, -1, true},      {SYS_utimensat, 0, 1, 3, -1, true},
    {SYS_setxattr, -1, 0, -1, -1, true},    {SYS_lsetxattr, -1, 0, -1, -1, false},
    {SYS_fsetxattr, 0, -1, -1, -1, true},   {SYS_removexattr, -1, 0, -1, -1, true},
    {SYS_lremovexattr, -1, 0, -1, -1, false}, {SYS_fremovexattr, 0, -1, -1, -1, true},
};
const size_t METADATA_CALL_COUNT = COUNT(METADATA_CALLS);

static const struct options *options;
static struct seccomp_notif request;

static void close_if_open(int *file) {
  if (*file >= 0) close(*file);
}
static int outcome(int result) { return result < 0 ? -errno : 0; }

static ssize_t read_caller(uint64_t address, void *into, size_t size) {
  return process_vm_readv(request.pid, &(struct iovec){into, size}, 1, &(struct iovec){(void *)address, size}, 1, 0);
}

static int copy_callers_file(int number) {
  char line[128];
  int process = 0;
  snprintf(line, sizeof line, "/proc/%d/status", request.pid);
  FILE *status = fopen(line, "re");
  if (!status) return -1;
  while (fgets(line, sizeof line, status) && sscanf(line, "Tgid: %d", &process) != 1) {}
  fclose(status);
  AUTO_CLOSE int handle = syscall(SYS_pidfd_open, process, 0);
  return syscall(SYS_pidfd_getfd, handle, number, 0);
}

static int open_as_caller(int folder, const char *path, int flags) {
  char full[PATH_MAX + 64];
  const char *slash = *path ? "/" : "";
  if (!strncmp(path, "/proc/self/", 11)) snprintf(full, sizeof full, "/proc/%d/%s", request.pid, path + 11);
  else if (*path == '/') snprintf(full, sizeof full, "%s", path);
  else if (folder == AT_FDCWD) snprintf(full, sizeof full, "/proc/%d/cwd%s%s", request.pid, slash, path);
  else snprintf(full, sizeof full, "/proc/%d/fd/%d%s%s", request.pid, folder, slash, path);
  return open(full, O_PATH | O_CLOEXEC | (*path ? flags : 0));
}

/* A path that leads to this very file, whatever is renamed meanwhile. */
static const char *path_to(int file) {
  static char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return path;
}

static bool is_writable(int file) {
  char path[PATH_MAX] = {0};
  struct stat entry;
  struct statvfs mount;
  if (options->confinement == INSIDE_BWRAP) return !fstatvfs(file, &mount) && !(mount.f_flag & ST_RDONLY);
  if (fstat(file, &entry) || readlink(path_to(file), path, sizeof path - 1) < 0) return false;
  if (S_ISCHR(entry.st_mode)) return false; /* /dev/null may be written, not changed */
  if (*path != '/' || entry.st_nlink == 0) return true; /* a pipe, or a file with no name */
  for (char **root = options->writable; *root; root++) {
    size_t length = strlen(*root);
    if (!strncmp(path, *root, length) && (length == 1 || path[length] == '/' || !path[length])) return true;
  }
  return false;
}

static int change_metadata(const struct metadata_call *call) {
  const __u64 *args = request.data.args;
  char path[PATH_MAX] = {0};
  if (call->path_arg >= 0 && args[call->path_arg] && read_caller(args[call->path_arg], path, sizeof path - 1) < 0) return -EPERM;
  bool follows = call->follows_links && !(call->flags_arg >= 0 && args[call->flags_arg] & AT_SYMLINK_NOFOLLOW);
  AUTO_CLOSE int file = open_as_caller(call->folder_arg < 0 ? AT_FDCWD : (int)args[call->folder_arg], path, follows ? 0 : O_NOFOLLOW);
  if (file < 0) return -errno;
  if (!is_writable(file)) return -EACCES;
  return call->mode_arg < 0 ? LET_THE_KERNEL_DO_IT : outcome(chmod(path_to(file), args[call->mode_arg]));
}

static const char *record_of(unsigned long socket_inode) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%lu", options->listeners, socket_inode);
  return path;
}

static int listen_on_loopback(int socket) {
  int family;
  struct stat entry;
  if (getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family}) || fstat(socket, &entry)) return -errno;
  if (family != AF_UNIX && access(record_of(entry.st_ino), F_OK)) {
    if (setsockopt(socket, SOL_SOCKET, SO_BINDTODEVICE, "lo", 3) || mknod(record_of(entry.st_ino), S_IFREG | 0600, 0)) return -EACCES;
  }
  return outcome(listen(socket, request.data.args[1]));
}

/* Whether something listens on the port, and all that does was started by this agent. */
static bool is_own_port(unsigned port) {
  const char *tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
  int own = 0, others = 0;
  for (size_t i = 0; i < COUNT(tables); i++) {
    char line[256];
    FILE *table = fopen(tables[i], "re");
    if (!table) continue;
    while (fgets(line, sizeof line, table)) {
      unsigned local_port, state;
      unsigned long inode;
      if (sscanf(line, "%*d: %*[0-9A-F]:%x %*s %x %*s %*s %*s %*s %*s %lu", &local_port, &state, &inode) != 3) continue;
      if (state != TCP_LISTENING) break; /* listeners come first */
      if (local_port == port) access(record_of(inode), F_OK) ? others++ : own++;
    }
    fclose(table);
  }
  return own && !others;
}

static int make_connection(int socket) {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char terminated[sizeof(struct sockaddr_storage) + 1];
  } to = {.terminated = {0}};
  socklen_t size = request.data.args[2];
  if (size >= sizeof to.terminated) return -EINVAL;
  if (read_caller(request.data.args[1], &to, size) != size) return -EACCES;
  int family = to.any.sa_family;

  if (family == AF_UNIX && to.local.sun_path[0]) {
    AUTO_CLOSE int file = open_as_caller(AT_FDCWD, to.local.sun_path, 0);
    if (file < 0) return -errno;
    if (!is_writable(file)) return -EACCES;
    strcpy(to.local.sun_path, path_to(file));
    return outcome(connect(socket, &to.any, sizeof to.local));
  }
  if (family == AF_UNIX && options->network != NET_PRIVATE) return -EACCES; /* the host's abstract sockets */
  if (options->network == NET_OWN_LISTENERS && (family == AF_INET || family == AF_INET6)) {
    const struct in6_addr *v6 = &to.v6.sin6_addr;
    uint32_t v4 = ntohl(family == AF_INET ? to.v4.sin_addr.s_addr : v6->s6_addr32[3]);
    bool is_v4 = family == AF_INET || IN6_IS_ADDR_V4MAPPED(v6);
    bool is_local = is_v4 ? v4 >> 24 == IN_LOOPBACKNET || v4 == INADDR_ANY : IN6_IS_ADDR_LOOPBACK(v6) || IN6_IS_ADDR_UNSPECIFIED(v6);
    if (!is_local) return -ENETUNREACH;
    if (!is_own_port(ntohs(to.v4.sin_port))) return -ECONNREFUSED;
  }
  return outcome(connect(socket, &to.any, size));
}

static int judge(void) {
  for (size_t i = 0; i < METADATA_CALL_COUNT; i++) {
    if (METADATA_CALLS[i].number == request.data.nr) return change_metadata(&METADATA_CALLS[i]);
  }
  AUTO_CLOSE int socket = copy_callers_file(request.data.args[0]);
  if (socket < 0) return -EACCES;
  return request.data.nr == SYS_listen ? listen_on_loopback(socket) : make_connection(socket);
}

void serve_requests(const struct options *given, int listener) {
  options = given;
  for (;;) {
    memset(&request, 0, sizeof request);
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request)) {
      if (errno == EINTR || errno == ENOENT) continue;
      close(listener); /* every brokered call now fails */
      return;
    }
    int result = judge();
    struct seccomp_notif_resp response = {.id = request.id};
    if (result == LET_THE_KERNEL_DO_IT) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else response.error = result;
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
  }
}
