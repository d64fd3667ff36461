#pragma once

#include "model/model.h"
#include "store/store.h"

// Names the model for a user who names none. `replayed` is the store under --replay, or else NULL.
void default_model_choose(ModelAddress *address, Store *replayed);
