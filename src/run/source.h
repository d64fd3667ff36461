// A model as the call path sees it: with its price, and the identity that its replies are kept
// under.
#pragma once

#include "base/monitor.h"
#include "model/model.h"
#include "run/budget.h"
#include "store/store.h"

typedef struct {
    Model *model;
    Price price;

    Monitor monitor; // guards the identity
    char *identity;
} Source;

// Takes the model. `alias`, if given, is the identity.
Source *source_new(Model *model, const Price *price, const char *alias);
void source_free(Source *source);

// A server's address and model name, or a hash of a model's files. `store` remembers that hash,
// so that it is worked out once, and so that a replay needs no model file.
const char *source_identity(Source *source, Store *store, bool replay, const Observer *observer,
                            GError **error);

// The most that the request can cost, with that many tokens for each sample's reasoning.
Worst source_worst(const Source *source, const Request *request, guint allowance);
