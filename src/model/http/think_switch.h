// Tells a service whether its model is to think, and for how long.
#pragma once

#include "model/http/dialect.h"

// The user's choice, or else the default for the service.
ThinkMode think_mode(const RequestPlan *plan);

// The ThinkSwitch bits of the fields that this request carries.
guint think_switches_sent(const RequestPlan *plan);

// Adds those fields to a body in OpenAI's dialect.
void think_switches_add(json_t *body, const RequestPlan *plan);
