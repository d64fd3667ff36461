// A build sets the modes and times of its files, which Landlock cannot confine to a folder. So the
// kernel hands those calls to Reckon, which makes them on the command's behalf where it may write.
// It also opens for a build the files of own_processes.h.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// In the new process, with no new privileges set. Sends its listener down the socket. If this
// returns false, none of those calls will be answered.
bool file_broker_enter(int socket, bool is_build);

// The listener that came down the socket, or -1.
int file_broker_receive(int socket);

// Answers the call that is waiting. `writable` is a real path.
void file_broker_answer(int listener, const char *writable, pid_t supervisor);
