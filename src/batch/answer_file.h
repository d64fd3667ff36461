// The file that a batch writes: the data's rows, each with its new cells.
//
// A command that is run again answers its first rows from the store, and they are already in the
// file. So the file is left as it is for as long as it holds what would be written, and is cut off
// at the first difference. A run that is stopped early thus loses no row of an earlier run.
#pragma once

#include "data/data.h"

typedef struct AnswerFile AnswerFile;

// Refuses a path of no known format, or one that leads to the data.
bool answer_file_check(const char *path, const Data *data, GError **error);

// `path` may be NULL, to write nothing. `headings` has the key of each of the data's columns, with
// the name to write above it. `added` are the names of the new columns.
AnswerFile *answer_file_open(const char *path, const Data *data, json_t *headings,
                             char *const *added, GError **error);
// `cells` is an object of the row's own, and `added` an array of the new ones.
bool answer_file_add(AnswerFile *file, json_t *cells, const json_t *added, GError **error);
// After the last row: cuts off what is left of a longer file.
bool answer_file_finish(AnswerFile *file, GError **error);
void answer_file_free(AnswerFile *file);

// The row as one line of JSON, with no line end.
char *answered_row_to_json(json_t *cells, char *const *names, const json_t *added);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnswerFile, answer_file_free)
