// trace LOG PROGRAM ARGUMENT...: runs a program, and appends to LOG each path that it or a descendant uses.
// src/os/trace/events.ts has the format. The program keeps this process, so its signals and its exit code
// are its own. The tracer is a detached process, which lasts as long as anything that it traces.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define ARCH AUDIT_ARCH_AARCH64
#endif

enum event {
  BEGIN = 'b', FORK = 'f', THREAD = 't', READ = 'r', STAT = 's', LOOKUP = 'k', LIST = 'l', WRITE = 'w',
  LINK = 'y', CONNECT = 'c', BIND = 'n', UNSEEN = 'u', DISTURBED = 'd',
  // These become one or more of the above.
  OPEN = 1, OPEN_HOW, EXEC, MOVE, RING,
};

#define CWD (-1)

// Each call, with the places of its folder's descriptor and its path among the arguments.
static const struct call { int number; enum event event; int folder, path; } CALLS[] = {
  {SYS_openat, OPEN, 0, 1}, {SYS_newfstatat, STAT, 0, 1}, {SYS_statx, STAT, 0, 1}, {SYS_getdents64, LIST, 0, 0},
  {SYS_faccessat, LOOKUP, 0, 1}, {439 /* faccessat2 */, LOOKUP, 0, 1}, {SYS_readlinkat, LOOKUP, 0, 1},
  {SYS_chdir, LOOKUP, CWD, 0}, {437 /* openat2 */, OPEN_HOW, 0, 1},
  {SYS_execve, EXEC, CWD, 0}, {SYS_execveat, EXEC, 0, 1},
  {SYS_mkdirat, WRITE, 0, 1}, {SYS_unlinkat, WRITE, 0, 1}, {SYS_truncate, WRITE, CWD, 0},
  {SYS_renameat, MOVE, 0, 1}, {SYS_renameat2, MOVE, 0, 1}, {SYS_linkat, MOVE, 0, 1}, {SYS_symlinkat, LINK, 1, 2},
  {SYS_connect, CONNECT, 0, 0}, {SYS_bind, BIND, 0, 0}, {425 /* io_uring_setup */, RING, 0, 0},
  // After these a path may name another file.
  {SYS_mount, UNSEEN, 0, 0}, {SYS_chroot, UNSEEN, 0, 0}, {SYS_pivot_root, UNSEEN, 0, 0}, {SYS_setns, UNSEEN, 0, 0},
  // A process has one tracer, so a debugger or a leak checker would fail.
  {SYS_ptrace, DISTURBED, 0, 0},
#ifdef SYS_open
  {SYS_open, OPEN, CWD, 0}, {SYS_stat, STAT, CWD, 0}, {SYS_lstat, STAT, CWD, 0}, {SYS_getdents, LIST, 0, 0},
  {SYS_access, LOOKUP, CWD, 0}, {SYS_readlink, LOOKUP, CWD, 0},
  {SYS_creat, WRITE, CWD, 0}, {SYS_mkdir, WRITE, CWD, 0}, {SYS_unlink, WRITE, CWD, 0}, {SYS_rmdir, WRITE, CWD, 0},
  {SYS_rename, MOVE, CWD, 0}, {SYS_link, MOVE, CWD, 0}, {SYS_symlink, LINK, CWD, 1},
#endif
};
#define CALL_COUNT (sizeof CALLS / sizeof *CALLS)

// The kernel's ptrace_syscall_info, which older C libraries lack.
struct stop { uint8_t op; uint32_t arch; uint64_t ip, sp, number, args[6]; uint32_t data; };
#define GET_SYSCALL_INFO 0x420e

static int log_file;

// Written before the call goes on, so the log is whole whenever the program ends.
static void record(enum event event, pid_t thread, const char *text) {
  char line[3 * PATH_MAX];
  int length = snprintf(line, sizeof line, "%c%d %s", event, thread, text) + 1;
  // A log with a hole is worse than none.
  if (write(log_file, line, length) != length) while (ftruncate(log_file, 0) && errno == EINTR) {}
}

static ssize_t read_memory(pid_t thread, uint64_t address, void *into, size_t size) {
  // In two parts, since a short text may end just before a page that is not there.
  size_t first = 4096 - address % 4096 < size ? 4096 - address % 4096 : size;
  struct iovec local = {into, size};
  struct iovec remote[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
  ssize_t length = process_vm_readv(thread, &local, 1, remote, 2, 0);
  if (length < 0 && errno != EFAULT && errno != ESRCH) record(UNSEEN, thread, "a process hid its memory");
  return length;
}

static int read_text(pid_t thread, uint64_t address, char *text) {
  // Nearly all paths are short.
  for (size_t size = 256; size <= PATH_MAX; size *= 16) {
    ssize_t length = read_memory(thread, address, text, size);
    if (length > 0 && memchr(text, 0, length)) return 1;
  }
  return 0;
}

static int read_descriptor(pid_t thread, int descriptor, char *path) {
  char link[64];
  snprintf(link, sizeof link, descriptor == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", thread, descriptor);
  ssize_t length = readlink(link, path, PATH_MAX - 1);
  if (length < 0 && errno != ENOENT) record(UNSEEN, thread, "a process hid its folder");
  path[length < 0 ? 0 : length] = 0;
  return path[0] == '/';
}

static int read_path(pid_t thread, const uint64_t *args, int folder, int at, char *path) {
  char name[PATH_MAX];
  if (!read_text(thread, args[at], name)) return 0;
  if (name[0] == '/') return strcpy(path, name), 1;
  if (!read_descriptor(thread, folder == CWD ? AT_FDCWD : (int)args[folder], path)) return 0;
  if (name[0]) strcat(strcat(path, "/"), name);
  return 1;
}

static void record_address(enum event event, pid_t thread, const uint64_t *args) {
  union { struct sockaddr_in internet; struct sockaddr_un local; char bytes[129]; } address = {.bytes = {0}};
  char port[8];
  if (read_memory(thread, args[1], &address, args[2] < 128 ? args[2] : 128) < 4) return;
  if (address.local.sun_family == AF_UNIX) {
    if (!address.local.sun_path[0]) address.local.sun_path[0] = '@';
    record(event, thread, address.local.sun_path);
  } else if (address.local.sun_family == AF_INET || address.local.sun_family == AF_INET6) {
    snprintf(port, sizeof port, ":%d", ntohs(address.internet.sin_port));
    record(event, thread, port);
  }
}

static void record_call(pid_t thread) {
  struct stop stop;
  if (syscall(SYS_ptrace, GET_SYSCALL_INFO, thread, sizeof stop, &stop) < 0) {
    if (errno != ESRCH) record(UNSEEN, thread, "the kernel is older than Linux 5.3");
    return;
  }
  const struct call *call = CALLS;
  while (call < CALLS + CALL_COUNT && (uint64_t)call->number != stop.number) call++;
  if (stop.arch != ARCH || call == CALLS + CALL_COUNT) return record(UNSEEN, thread, "a program is for another processor");

  const uint64_t *args = stop.args;
  char path[2 * PATH_MAX + 1], target[PATH_MAX];
  switch (call->event) {
  case UNSEEN: return record(UNSEEN, thread, "a process changed its view of the files");
  case DISTURBED: return record(DISTURBED, thread, "it uses a debugger");
  case CONNECT: case BIND: return record_address(call->event, thread, args);
  case LIST:
    if (read_descriptor(thread, args[0], path)) record(LIST, thread, path);
    return;
  case RING:
    // Node makes a ring of this size for its event loop, and opens no file through it.
    snprintf(path, sizeof path, "/proc/%d/exe", thread);
    memset(target, 0, sizeof target);
    if (args[0] != 256 || readlink(path, target, PATH_MAX - 1) < 0 || strcmp(basename(target), "node"))
      record(UNSEEN, thread, "a process used io_uring");
    return;
  default: if (!read_path(thread, args, call->folder, call->path, path)) return;
  }

  uint64_t flags = args[call->path + 1];
  struct stat file;
  switch (call->event) {
  case OPEN_HOW: read_memory(thread, flags, &flags, sizeof flags); // fall through
  case OPEN:
    if (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) record(WRITE, thread, path);
    if ((flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC)) record(READ, thread, path);
    return;
  case EXEC:
    if (geteuid() != 0 && stat(path, &file) == 0 && file.st_mode & (S_ISUID | S_ISGID))
      record(DISTURBED, thread, "it starts a program with other privileges");
    return record(READ, thread, path);
  case MOVE:
    record(READ, thread, path);
    record(WRITE, thread, path);
    if (call->folder == CWD ? read_path(thread, args, CWD, 1, path) : read_path(thread, args, 2, 3, path))
      record(WRITE, thread, path);
    return;
  case LINK:
    record(WRITE, thread, path);
    if (read_text(thread, args[0], target)) record(LINK, thread, target);
    return;
  default: record(call->event, thread, path);
  }
}

static void follow(void) {
  int status;
  for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;) {
    if (!WIFSTOPPED(status)) continue;
    int event = status >> 16, signal = WSTOPSIG(status);
    unsigned long child;
    char text[24];
    if (event == PTRACE_EVENT_SECCOMP) record_call(thread);
    else if (event && event != PTRACE_EVENT_STOP && ptrace(PTRACE_GETEVENTMSG, thread, 0, &child) == 0) {
      snprintf(text, sizeof text, "%lu", child);
      record(event == PTRACE_EVENT_CLONE ? THREAD : FORK, thread, text);
    }
    int isSuspended = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ptrace(isSuspended ? PTRACE_LISTEN : PTRACE_CONT, thread, 0, event ? 0 : signal);
  }
}

// Only the listed calls stop for the tracer, and the rest run at full speed.
static int filter_calls(void) {
#define LOAD(field) (struct sock_filter) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF(value, yes, no) (struct sock_filter) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, yes, no)
#define ANSWER(action) (struct sock_filter) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
  struct sock_filter steps[2 * CALL_COUNT + 16] = {
    LOAD(arch), IF(ARCH, 1, 0), ANSWER(TRACE), LOAD(nr),
    // These two also ask about a file that is open already.
    IF(SYS_newfstatat, 0, 2), LOAD(args[3]), IF(AT_EMPTY_PATH, 3, 4),
    IF(SYS_statx, 0, 4), LOAD(args[2]), IF(AT_EMPTY_PATH, 0, 1), ANSWER(ALLOW), ANSWER(TRACE),
  };
  unsigned short count = 12;
  for (size_t at = 0; at < CALL_COUNT; at++) {
    steps[count++] = IF(CALLS[at].number, 0, 1);
    steps[count++] = ANSWER(TRACE);
  }
  steps[count++] = ANSWER(ALLOW);
  struct sock_fprog program = {count, steps};
  if (geteuid() != 0) prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // Without the flag, some kernels slow a filtered process down as they would a hostile one.
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

static int start_tracer(void) {
  pid_t program = getpid();
  int attached[2];
  char yes;
  if (pipe2(attached, O_CLOEXEC)) return 0;
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
  if (fork() == 0) {
    long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    if (fork() != 0 || setsid() < 0 || chdir("/") || ptrace(PTRACE_SEIZE, program, 0, options)) _exit(0);
    if (write(attached[1], "y", 1) != 1) _exit(0);
    for (int descriptor = 0; descriptor <= attached[1]; descriptor++) if (descriptor != log_file) close(descriptor);
    follow();
    _exit(0);
  }
  close(attached[1]);
  wait(NULL);
  int isAttached = read(attached[0], &yes, 1) == 1;
  prctl(PR_SET_PTRACER, 0, 0, 0, 0);
  return isAttached;
}

// Relative paths are completed through /proc, which in a container may be another's.
static int has_own_proc(void) {
  char id[24] = {0};
  return readlink("/proc/self", id, sizeof id - 1) > 0 && atoi(id) == getpid();
}

int main(int count, char **words) {
  if (count < 3) return 2;
  log_file = open(words[1], O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (log_file >= 0 && has_own_proc() && start_tracer() && filter_calls()) record(BEGIN, getpid(), "");
  else record(UNSEEN, getpid(), "this system does not let one process trace another");
  execvp(words[2], words + 2);
  perror(words[2]);
  return errno == ENOENT ? 127 : 126;
}
