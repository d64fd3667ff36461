// What a model's tokens cost, in US dollars a million.
#pragma once

#include "model/request.h"

typedef struct {
    bool known;
    double input, output;
    double cached, cache_write; // for input that a prefix cache gave, or took in
} Price;

// "IN,OUT" or "in=X,out=Y[,cached=Z][,cache-write=W]"
bool price_parse(const char *text, Price *price, GError **error);

// What the service said that it cost, or else by the price; NAN when there is neither.
double price_cost(const Price *price, const Usage *usage);
