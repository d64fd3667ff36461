// What `auto` needs to know before it picks `program`.
#pragma once

#include "search/spec.h"

// Why `program` cannot serve the spec's task on this machine with its programs confined; NULL when
// it can. Only the first call starts a process. The text is lent for good.
const char *program_unmet_need(const Spec *spec);
