// Makes pages of what `pdftotext -tsv` prints: a line for each page, line and word, with its box.
#pragma once

#include "read/formats/pdf/page.h"

typedef struct WordBoxReader WordBoxReader;

WordBoxReader *word_box_reader_new(void);

// A PopplerReader.
bool word_box_reader_take(void *reader, GString *output);

// Frees the reader, and gives a GPtrArray of PdfPage.
GPtrArray *word_box_reader_finish(WordBoxReader *reader);
