// Every strategy, one file each. A new one needs a row in spec.c too.
#pragma once

#include "strategy/search.h"

void search_io(Search *search);
void search_cot(Search *search);
void search_cot_sc(Search *search);
void search_tot_bfs(Search *search);
void search_tot_dfs(Search *search);
