// Calls of tools. Each searches on a thread of its own, and reports its progress.
#pragma once

#include "base/workers.h"
#include "mcp/session.h"

void tool_call_start(Session *session, Workers *workers, json_t *request);

// The call with that id gets no reply.
void tool_call_cancel(Session *session, const json_t *id);

// Waits for all calls until the deadline, and then has the rest reply with their best so far.
void tool_calls_end(Session *session, gint64 deadline);
