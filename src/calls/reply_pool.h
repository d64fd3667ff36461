// Replies that the runs of a sweep share on one problem. They run in turn, the largest first, and a
// request for fewer samples gets the first of those that were drawn.
#pragma once

#include "model/request.h"

typedef GHashTable ReplyPool;

ReplyPool *reply_pool_new(void);

// The same for requests that differ only in their number of samples.
char *reply_pool_key(const Request *request, const char *context, guint model);

// Takes the reply. The first under a key stands.
void reply_pool_add(ReplyPool *pool, const char *key, Reply *reply);

// Fills in all of the reply or none, and estimates what its samples would have cost by themselves.
bool reply_pool_take(ReplyPool *pool, const char *key, const Request *request, Reply *reply,
                     Usage *usage);
