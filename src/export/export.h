// Stored runs as training data, in the formats of TRL.
#pragma once

#include "store/store.h"

typedef enum { EXPORT_SFT, EXPORT_DPO, EXPORT_KTO, EXPORT_STEPS } ExportFormat;
extern const char *const export_format_names[]; // by ExportFormat, then NULL

typedef struct Export Export;

// Reads the runs whose ids start with `prefixes`, or with NULL all of them, newest first. `task`
// keeps only the runs of that task. It may be NULL, and so may the store, if there is none.
Export *export_new(Store *store, ExportFormat format, const char *const *prefixes, const char *task,
                   GError **error);
void export_free(Export *export);

// The next line, with no line end. NULL after the last, or with an error.
char *export_next(Export *export, GError **error);

// How many lines it has given, from how many runs; or why there are none.
char *export_summary(const Export *export);
