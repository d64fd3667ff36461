// Copies the write-ahead log into the main file a few times a second, so that little is ever only
// in the log. It has a thread and a connection of its own, and no writer waits for the disk.
#pragma once

typedef struct Checkpointer Checkpointer;

Checkpointer *checkpointer_new(const char *path);
void checkpointer_note_write(Checkpointer *checkpointer);
void checkpointer_free(Checkpointer *checkpointer);
