// The rows of one sheet of a workbook. A formula's cell has the value that was saved with it.
#pragma once

#include "read/table/record.h"
#include "read/table/workbook.h"

// The workbook must outlive the source. Only rows with a value are records.
RecordSource *sheet_source_new(Workbook *workbook, guint index, GError **error);
