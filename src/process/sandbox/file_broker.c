#include "process/sandbox/file_broker.h"

#include "process/sandbox/own_processes.h"
#include "process/workcopy/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_chmod // newer processors have only the calls that end in "at"
#define SYS_chmod SYS_fchmodat
#define SYS_open SYS_openat
#endif

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} Control;

// The filter that follows this one ends a process that uses another processor's numbers. Of the
// calls that open a file, it takes only those with a sanitizer's flags, which few other programs
// use.
bool file_broker_enter(int socket, bool is_build) {
    struct sock_filter instructions[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_chmod, 11, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fchmod, 10, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fchmodat, 9, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_utimensat, 8, is_build ? 0 : 7),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_JMP | BPF_JA, 2),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_open, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ~(guint32)O_DIRECTORY),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, O_RDONLY, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};
    struct sock_fprog program = {G_N_ELEMENTS(instructions), instructions};
    int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    Control control = {.header = {CMSG_LEN(sizeof listener), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    struct msghdr message = {.msg_iov = &(struct iovec){"", 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    return listener >= 0 && sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
}

int file_broker_receive(int socket) {
    Control control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    int listener = -1;
    if (recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1 && CMSG_FIRSTHDR(&message))
        memcpy(&listener, CMSG_DATA(&control.header), sizeof listener);
    return listener;
}

// The four calls in one form.
typedef struct {
    int folder;
    guint64 name, times; // addresses in the caller; 0 for none
    mode_t mode;
    bool sets_times, follows;
} FileCall;

static FileCall read_call(const struct seccomp_data *call) {
    const __u64 *given = call->args;
    if (call->nr == SYS_utimensat)
        return (FileCall){
            (int)given[0], given[1], given[2], 0, true, !(given[3] & AT_SYMLINK_NOFOLLOW)};
    if (call->nr == SYS_fchmodat)
        return (FileCall){(int)given[0], given[1], 0, (mode_t)given[2], false, true};
    if (call->nr == SYS_fchmod)
        return (FileCall){(int)given[0], 0, 0, (mode_t)given[1], false, true};
    return (FileCall){AT_FDCWD, given[0], 0, (mode_t)given[1], false, true};
}

static bool read_memory(guint32 process, guint64 address, void *bytes, size_t size) {
    g_autofree char *path = g_strdup_printf("/proc/%u/mem", process);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    bool is_read = pread(memory, bytes, size, (off_t)address) > 0;
    close(memory);
    return is_read;
}

static int open_named(guint32 process, const FileCall *call) {
    static const char own[] = "/proc/self/"; // as the C library names an open file
    char name[PATH_MAX + 1] = {0};
    if (call->name && !read_memory(process, call->name, name, PATH_MAX))
        return -1;
    g_autofree char *folder = call->folder == AT_FDCWD
                                  ? g_strdup_printf("/proc/%u/cwd", process)
                                  : g_strdup_printf("/proc/%u/fd/%d", process, call->folder);
    g_autofree char *path = g_str_has_prefix(name, own)
                                ? g_strdup_printf("/proc/%u/%s", process, name + strlen(own))
                                : g_build_filename(*name == '/' ? "" : folder, name, NULL);
    return open(path, O_PATH | O_CLOEXEC | (call->follows || !*name ? 0 : O_NOFOLLOW));
}

// It looks where the open file is, and changes that very file, so no link can be swapped in.
// Returns 0, or the error.
static int make_call(guint32 process, const FileCall *call, const char *writable) {
    struct timespec times[2] = {0};
    if (call->times && !read_memory(process, call->times, times, sizeof times))
        return EFAULT;
    int file = open_named(process, call);
    if (file < 0)
        return errno;
    g_autofree char *opened = g_strdup_printf("/proc/self/fd/%d", file);
    g_autofree char *real = g_file_read_link(opened, NULL);
    int result = EPERM;
    if (real && path_within(real, writable))
        result = (call->sets_times ? utimensat(AT_FDCWD, opened, call->times ? times : NULL, 0)
                                   : chmod(opened, call->mode & ACCESSPERMS)) == 0
                     ? 0
                     : errno;
    close(file);
    return result;
}

// The kernel goes on with any other file, under Landlock's rules.
static struct seccomp_notif_resp answer_open(int listener, const struct seccomp_notif *request,
                                             pid_t supervisor) {
    char path[64] = {0};
    guint64 name = request->data.args[request->data.nr == SYS_openat];
    int file = read_memory(request->pid, name, path, sizeof path - 1)
                   ? own_process_file_open(path, (pid_t)request->pid, supervisor)
                   : -1;
    if (file < 0)
        return (struct seccomp_notif_resp){request->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    int given = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD,
                      &(struct seccomp_notif_addfd){request->id, .srcfd = (guint32)file});
    struct seccomp_notif_resp response = {request->id, MAX(given, 0), given < 0 ? -errno : 0};
    close(file);
    return response;
}

void file_broker_answer(int listener, const char *writable, pid_t supervisor) {
    struct seccomp_notif request = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
        return;
    struct seccomp_notif_resp response = {request.id};
    if (request.data.nr == SYS_open || request.data.nr == SYS_openat) {
        response = answer_open(listener, &request, supervisor);
    } else {
        FileCall call = read_call(&request.data);
        response.error = -make_call(request.pid, &call, writable);
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}
