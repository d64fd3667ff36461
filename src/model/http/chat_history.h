// A client's messages as one service of OpenAI's dialect takes them.
#pragma once

#include "model/http/dialect.h"

// The messages of the plan's chat. Each has the reasoning, signatures and other members that the
// service takes, and stand-ins for those that it needs and the client has dropped.
json_t *history_for_service(const RequestPlan *plan);

// What those messages hold beyond the standard: each member's name, with its HistoryMember.
json_t *history_members(const RequestPlan *plan);
