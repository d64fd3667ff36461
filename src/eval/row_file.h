// The file of rows: each is written as its trial ends, and at last they are put in order.
#pragma once

#include "eval/study.h"

typedef struct RowFile RowFile;

// CSV or TSV if the path ends so, and otherwise JSON Lines.
RowFile *row_file_open(const char *path, const Study *study, GError **error);
bool row_file_add(RowFile *file, guint trial, const json_t *row, GError **error);
bool row_file_finish(RowFile *file, GError **error);
void row_file_free(RowFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowFile, row_file_free)
