/* Refuses the system calls that lead around the other layers, and sends the broker those that Landlock cannot judge. */
#include "launcher.h"
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stddef.h>
#include <sys/ioctl.h>

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "The launcher supports x86-64 and arm64."
#endif

#define REFUSE(code) (SECCOMP_RET_ERRNO | (code))
#define X32_CALLS 0x40000000
#define WAIT_KILLABLE_RECV (1 << 5)
#define SOCKET_TYPE_BITS 0xf

static struct sock_filter filter[512];
static unsigned short length;

static void emit(int code, uint32_t value, int if_true, int if_false) {
  filter[length++] = (struct sock_filter){code, if_true, if_false, value};
}
static void load(size_t offset) { emit(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0); }
static void answer(uint32_t action) { emit(BPF_RET | BPF_K, action, 0, 0); }

struct match {
  int argument;
  uint32_t mask, value;
};
#define IS(argument, value) {argument, ~0u, value}
#define HAS(argument, bit) {argument, bit, bit}
#define TYPE(value) {1, SOCKET_TYPE_BITS, value}
#define WHEN(...) (struct match[]){__VA_ARGS__}, COUNT(((struct match[]){__VA_ARGS__}))
#define ALWAYS NULL, 0

/* The first rule whose call and arguments all match decides. */
static void rule(int number, const struct match *matches, int count, uint32_t action) {
  load(offsetof(struct seccomp_data, nr));
  emit(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3 * count + 1);
  for (int i = 0; i < count; i++) {
    load(offsetof(struct seccomp_data, args) + 8 * matches[i].argument);
    emit(BPF_ALU | BPF_AND | BPF_K, matches[i].mask, 0, 0);
    emit(BPF_JMP | BPF_JEQ | BPF_K, matches[i].value, 0, 3 * (count - i - 1) + 1);
  }
  answer(action);
}

static void socket_rules(const struct options *options, bool brokered) {
  if (options->landlock_abi < 9) {
    /* A datagram names its receiver without connect(), where the broker would look. SOCK_RAW means the same here. */
    for (int type = SOCK_DGRAM; type <= SOCK_RAW; type++) {
      rule(SYS_socket, WHEN(IS(0, AF_UNIX), TYPE(type)), REFUSE(EACCES));
      rule(SYS_socketpair, WHEN(TYPE(type)), REFUSE(EACCES));
    }
  }
  if (options->landlock_abi >= 9 || brokered) rule(SYS_socket, WHEN(IS(0, AF_UNIX)), SECCOMP_RET_ALLOW);
  rule(SYS_socket, WHEN(IS(0, AF_NETLINK)), SECCOMP_RET_ALLOW);
  const int families[] = {AF_INET, AF_INET6};
  for (size_t i = 0; i < COUNT(families); i++) {
    if (options->network != NET_OWN_LISTENERS) rule(SYS_socket, WHEN(IS(0, families[i])), SECCOMP_RET_ALLOW);
    rule(SYS_socket, WHEN(IS(0, families[i]), TYPE(SOCK_STREAM), IS(2, 0)), SECCOMP_RET_ALLOW);
    rule(SYS_socket, WHEN(IS(0, families[i]), TYPE(SOCK_STREAM), IS(2, IPPROTO_TCP)), SECCOMP_RET_ALLOW);
  }
  rule(SYS_socket, ALWAYS, REFUSE(EACCES));
  if (brokered) rule(SYS_connect, ALWAYS, SECCOMP_RET_USER_NOTIF);
  if (options->network != NET_OWN_LISTENERS) return;
  rule(SYS_listen, ALWAYS, SECCOMP_RET_USER_NOTIF);
  /* TCP Fast Open connects without connect(). */
  rule(SYS_sendto, WHEN(HAS(3, MSG_FASTOPEN)), REFUSE(EOPNOTSUPP));
  rule(SYS_sendmsg, WHEN(HAS(2, MSG_FASTOPEN)), REFUSE(EOPNOTSUPP));
  rule(SYS_sendmmsg, WHEN(HAS(3, MSG_FASTOPEN)), REFUSE(EOPNOTSUPP));
}

static int install(const struct options *options, bool brokered, int flags) {
  length = 0;
  load(offsetof(struct seccomp_data, arch));
  emit(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 0, 2);
  load(offsetof(struct seccomp_data, nr));
  emit(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1);
  answer(REFUSE(ENOSYS));

  /* A filter cannot see what these are asked to do. Told that they do not exist, programs use the older calls. */
  const int opaque[] = {SYS_clone3, SYS_io_uring_setup, NR_SETXATTRAT, NR_REMOVEXATTRAT, NR_FILE_SETATTR};
  const int keyring[] = {SYS_keyctl, SYS_add_key, SYS_request_key};
  for (size_t i = 0; i < COUNT(opaque); i++) rule(opaque[i], ALWAYS, REFUSE(ENOSYS));
  for (size_t i = 0; i < COUNT(keyring); i++) rule(keyring[i], ALWAYS, REFUSE(EPERM));
  rule(SYS_clone, WHEN(HAS(0, CLONE_NEWUSER)), REFUSE(EPERM));
  rule(SYS_unshare, WHEN(HAS(0, CLONE_NEWUSER)), REFUSE(EPERM));
  rule(SYS_ioctl, WHEN(IS(1, TIOCSTI)), REFUSE(EPERM));
  rule(SYS_ioctl, WHEN(IS(1, TIOCLINUX)), REFUSE(EPERM));
  socket_rules(options, brokered);
  for (size_t i = 0; options->confinement == ALONE && i < METADATA_CALL_COUNT; i++) {
    rule(METADATA_CALLS[i].number, ALWAYS, SECCOMP_RET_USER_NOTIF);
  }
  answer(SECCOMP_RET_ALLOW);
  if (brokered) flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER;
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &(struct sock_fprog){length, filter});
}

static sem_t listener_made;
static int listener;

static void *broker(void *options) {
  while (sem_wait(&listener_made)) {}
  serve_requests(options, listener);
  return NULL;
}

void restrict_syscalls(const struct options *options) {
  if (options->confinement == ALONE || options->landlock_abi < 9) {
    /* A filter binds one thread and its later children, so the broker's thread, started first, stays free. */
    pthread_t thread;
    sem_init(&listener_made, 0, 0);
    if ((errno = pthread_create(&thread, NULL, broker, (void *)options))) fail("thread");
    listener = install(options, true, WAIT_KILLABLE_RECV);
    if (listener < 0 && errno == EINVAL) listener = install(options, true, 0); /* before Linux 5.19 */
    if (listener >= 0) return (void)sem_post(&listener_made);
    /* A process can have one broker, and WSL or a container may have taken it. Then Unix sockets are refused. */
    if (options->confinement == ALONE) fail("installing the seccomp broker");
  }
  if (install(options, false, 0)) fail("installing the seccomp filter");
}
