// Finds what is in order in a declaration, and gives each order its words.
#pragma once

#include "logic/declaration.h"

// Sets `declaration->order`, and may add a list of unnamed places for `item_count` items.
void orders_find(Declaration *declaration, guint item_count);
