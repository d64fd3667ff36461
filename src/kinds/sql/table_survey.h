// The first pass over a table: what its columns hold, and which of its rows are no data.
#pragma once

#include "kinds/sql/column_type.h"
#include "read/table/table_reader.h"

typedef struct {
    guint width;
    ColumnProfile *profiles; // of the rows that are data
    GArray *left_out;        // guint: the lines of totals and footnotes, in order
    guint doubtful_total;    // the line of a row that is called a total and is none; else 0
} TableSurvey;

bool table_survey(TableSurvey *survey, TableReader *table, GError **error);
void table_survey_clear(TableSurvey *survey);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableSurvey, table_survey_clear)
