// Reads the body of a chat completion into a run.
#pragma once

#include "server/catalog.h"

// What a client is told when its request fails.
typedef struct {
    guint status; // 0 when all is well
    const char *code, *param;
    char *message;
} Rejection;

typedef struct {
    reckon_run *run;
    char *model; // as the client named it
    gint64 created;
    GStrv stops;
    bool streams, wants_usage;
    json_t *ignored; // the names of sampling hints that no model is given
} Chat;

// NULL, with the rejection filled in, for a request that cannot be honoured.
Chat *chat_read(const Catalog *catalog, const char *body, size_t length, Rejection *rejection);
void chat_free(Chat *chat);

// Fills in the rejection, and returns false.
bool reject(Rejection *rejection, guint status, const char *code, const char *param,
            const char *format, ...) G_GNUC_PRINTF(5, 6);
void rejection_clear(Rejection *rejection);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chat, chat_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rejection, rejection_clear)
