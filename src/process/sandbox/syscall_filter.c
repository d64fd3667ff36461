// A list of what is allowed, so that a call which a later kernel adds is refused. What is missing
// from it is what Landlock does not govern: sockets, io_uring, a file's mode, owner, times and
// attributes, shared memory, namespaces, other processes, and leaving the process group.
#include "process/sandbox/syscall_filter.h"

#include "process/sandbox/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <unistd.h>

static const char allowed[] =
    "read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range dup dup2 dup3 "
    "pipe pipe2 stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 "
    "readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink "
    "unlinkat rename renameat renameat2 link linkat symlink symlinkat creat ftruncate fsync "
    "fdatasync fadvise64 sendfile copy_file_range umask flock fallocate "
    "brk mmap munmap mremap mprotect madvise msync mincore membarrier "
    "fork vfork execve execveat exit exit_group wait4 waitid arch_prctl set_tid_address "
    "set_robust_list rseq futex sched_yield sched_getaffinity sched_getparam sched_getscheduler "
    "getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid "
    "getgroups getrlimit setrlimit getrusage getpriority getcpu getrandom capget uname sysinfo times "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending "
    "sigaltstack restart_syscall pause alarm getitimer setitimer timer_create timer_settime "
    "timer_delete nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time "
    "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    "eventfd2 timerfd_create timerfd_settime signalfd4 "
    // Make resets its children's ids, which without privileges changes nothing.
    "setresuid setresgid";

// These get the usual error. Any other looks unknown, so that a library tries an older call.
static const char refused[] = "chown fchown lchown fchownat utime utimes futimesat setsid";
static const char refused_but_to_builds[] = "setpgid ptrace";

static const char modes_and_times[] = "chmod fchmod fchmodat utimensat";
static const char on_sockets[] =
    "sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt";
static const char attributes[] = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr "
                                 "setxattr lsetxattr fsetxattr";

static const char signalling[] = "kill tkill tgkill";

static struct sock_filter instructions[FILTER_KINDS][BPF_MAXINSNS];
static struct sock_fprog programs[FILTER_KINDS];

static bool add_all(scmp_filter_ctx filter, uint32_t action, const char *names) {
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    bool is_added = true;
    for (char **name = each; *name; name++) {
        int call = seccomp_syscall_resolve_name(*name); // negative if this processor lacks it
        is_added &= call < 0 || seccomp_rule_add(filter, action, call, 0) == 0;
    }
    return is_added;
}

static bool allow_if(scmp_filter_ctx filter, int call, guint argument, guint32 mask,
                     guint32 value) {
    return call < 0 || seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 1,
                                        SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value)) == 0;
}

static bool add_conditions(scmp_filter_ctx filter) {
    // Not F_SETOWN, which aims a signal, nor a lease, which would hold others up.
    static const guint32 commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL,
                                       F_SETFL, F_GETLK,         F_SETLK, F_SETLKW};
    static const guint32 requests[] = {TCGETS, TIOCGWINSZ, FIOCLEX, FIONCLEX, FIONBIO, FIONREAD};
    const guint32 namespaces = CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET |
                               CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
    bool is_added = allow_if(filter, SCMP_SYS(clone), 0, namespaces, 0) &&
                    allow_if(filter, SCMP_SYS(prlimit64), 0, G_MAXUINT32, 0) &&
                    allow_if(filter, SCMP_SYS(prctl), 0, G_MAXUINT32, PR_SET_NAME);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        is_added &= allow_if(filter, SCMP_SYS(fcntl), 1, G_MAXUINT32, commands[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        is_added &= allow_if(filter, SCMP_SYS(ioctl), 1, G_MAXUINT32, requests[i]);
    // An older Landlock lets a file that is opened for reading be truncated.
    for (guint flags = 1; flags <= 2; flags++) {
        int call = flags == 1 ? SCMP_SYS(open) : SCMP_SYS(openat);
        is_added &= allow_if(filter, call, flags, O_TRUNC, 0) &&
                    allow_if(filter, call, flags, O_ACCMODE, O_WRONLY) &&
                    allow_if(filter, call, flags, O_ACCMODE, O_RDWR);
    }
    return is_added;
}

// A pair of stream sockets is a pipe, and reaches nothing else.
static bool add_socket_pairs(scmp_filter_ctx filter) {
    return add_all(filter, SCMP_ACT_ALLOW, on_sockets) &&
           seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socketpair), 2,
                            SCMP_CMP(0, SCMP_CMP_EQ, AF_UNIX),
                            SCMP_CMP(1, SCMP_CMP_MASKED_EQ, 0xf, SOCK_STREAM)) == 0;
}

// Ninja gives each job a process group, which the supervisor ends like any other, but none may join
// one that exists. Rust hears of a failed exec through a pair of packet sockets. LeakSanitizer
// stops its own threads to read their registers, and neither Landlock nor bubblewrap lets it reach
// a process outside. ThreadSanitizer starts again with fixed addresses.
static bool add_for_builds(scmp_filter_ctx filter) {
    enum { GET_REGISTERS = 12 }; // which not every processor has
    static const guint32 tracing[] = {PTRACE_ATTACH, PTRACE_DETACH, GET_REGISTERS,
                                      PTRACE_GETREGSET};
    static const guint32 controls[] = {PR_GET_NAME, PR_GET_DUMPABLE, PR_SET_PTRACER,
                                       PR_SET_PDEATHSIG};
    bool is_added = allow_if(filter, SCMP_SYS(setpgid), 1, G_MAXUINT32, 0) &&
                    allow_if(filter, SCMP_SYS(personality), 0, G_MAXUINT32, G_MAXUINT32) &&
                    allow_if(filter, SCMP_SYS(personality), 0, ~(guint32)ADDR_NO_RANDOMIZE, 0) &&
                    seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socketpair), 2,
                                     SCMP_CMP(0, SCMP_CMP_EQ, AF_UNIX),
                                     SCMP_CMP(1, SCMP_CMP_MASKED_EQ, 0xf, SOCK_SEQPACKET)) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(tracing); i++)
        is_added &= allow_if(filter, SCMP_SYS(ptrace), 0, G_MAXUINT32, tracing[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++)
        is_added &= allow_if(filter, SCMP_SYS(prctl), 0, G_MAXUINT32, controls[i]);
    return is_added;
}

// A Unix socket stays refused, as it could connect to a service by its path.
static bool add_network(scmp_filter_ctx filter) {
    static const guint32 families[] = {AF_INET, AF_INET6};
    static const guint32 kinds[][2] = {
        {SOCK_STREAM, 0}, {SOCK_STREAM, IPPROTO_TCP}, {SOCK_DGRAM, 0}, {SOCK_DGRAM, IPPROTO_UDP}};
    bool is_added =
        add_all(filter, SCMP_ACT_ALLOW, "bind listen accept accept4 connect sendmmsg recvmmsg") &&
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(socket), 1,
                         SCMP_CMP(0, SCMP_CMP_EQ, AF_UNIX)) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(kinds); j++)
            is_added &= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), 3,
                                         SCMP_CMP(0, SCMP_CMP_EQ, families[i]),
                                         SCMP_CMP(1, SCMP_CMP_MASKED_EQ, 0xf, kinds[j][0]),
                                         SCMP_CMP(2, SCMP_CMP_EQ, kinds[j][1])) == 0;
    return is_added;
}

static bool allow_when(scmp_filter_ctx filter, bool is_safe, const char *names) {
    return add_all(filter, is_safe ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EPERM), names);
}

static void compile(FilterKind kind) {
    enum { LANDLOCK_GOVERNS_TRUNCATING = 3 };
    // Under bubblewrap, where there is none, no other process or writable file can be named.
    int version = landlock_version();
    scmp_filter_ctx filter =
        prctl(PR_GET_SECCOMP) < 0 ? NULL : seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int file = filter ? memfd_create("filter", MFD_CLOEXEC) : -1;
    if (file >= 0 && add_all(filter, SCMP_ACT_ALLOW, allowed) &&
        add_all(filter, SCMP_ACT_ERRNO(EPERM), refused) &&
        add_all(filter, SCMP_ACT_ERRNO(ENOTSUP), attributes) &&
        allow_when(filter, version <= 0 || version >= LANDLOCK_SCOPES_SIGNALS, signalling) &&
        allow_when(filter, version <= 0 || version >= LANDLOCK_GOVERNS_TRUNCATING, "truncate") &&
        allow_when(filter, kind & FILTER_WITH_MODES, modes_and_times) &&
        (kind & FILTER_FOR_BUILDS
             ? add_for_builds(filter)
             : add_all(filter, SCMP_ACT_ERRNO(EPERM), refused_but_to_builds)) &&
        (kind & FILTER_WITH_NETWORK ? add_network(filter)
                                    : add_all(filter, SCMP_ACT_ERRNO(EPERM), "socket")) &&
        add_conditions(filter) && add_socket_pairs(filter) &&
        seccomp_export_bpf(filter, file) == 0) {
        ssize_t size = pread(file, instructions[kind], sizeof *instructions, 0);
        programs[kind] = (struct sock_fprog){
            (unsigned short)((size_t)MAX(size, 0) / sizeof **instructions), instructions[kind]};
    }
    if (file >= 0)
        close(file);
    seccomp_release(filter);
}

static void compile_all(void) {
    for (FilterKind kind = 0; kind < FILTER_KINDS; kind++)
        compile(kind);
}

bool syscall_filter_is_available(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_all);
    for (FilterKind kind = 0; kind < FILTER_KINDS; kind++)
        if (!programs[kind].len)
            return false;
    return true;
}

bool syscall_filter_enter(FilterKind kind) {
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &programs[kind]) == 0;
}

int syscall_filter_open(FilterKind kind) {
    int file = memfd_create("filter", MFD_CLOEXEC);
    ssize_t size = (ssize_t)(programs[kind].len * sizeof **instructions);
    if (file < 0 || pwrite(file, instructions[kind], (size_t)size, 0) == size)
        return file;
    close(file);
    return -1;
}
