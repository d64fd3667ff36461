// SQLite and PostgreSQL drop the remainder when they divide whole numbers, which models forget.
#pragma once

// The query, with "* 1.0" before each division that would lose a fraction which the question wants.
char *keep_fractions(const char *query, const char *question);
