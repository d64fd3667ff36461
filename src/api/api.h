// What the public functions share.
#pragma once

#include "solve/handles.h"

// The code for `fault`, which it takes and hands to the caller. RECKON_OK for NULL.
reckon_code report_error(GError *fault, reckon_error **error);
