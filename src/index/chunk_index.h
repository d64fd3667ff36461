// A full-text index of a document's chunks, in SQLite's FTS5. It holds their places and the stems
// of their words. One thread uses it at a time.
#pragma once

#include "read/documents/tables.h"

typedef struct {
    Range range;
    gsize file; // the position of its file among the document's
} Chunk;

typedef struct ChunkIndex ChunkIndex;

// Add the chunks in the order of the text, and then finish it.
ChunkIndex *chunk_index_new(GError **error);
bool chunk_index_add(ChunkIndex *index, Chunk chunk, const char *file_name, const char *headings,
                     const char *text, GError **error);
bool chunk_index_finish(ChunkIndex *index, GError **error);
void chunk_index_free(ChunkIndex *index);

// Beside the store, under a digest of all that the index was made from. The first may give NULL.
ChunkIndex *chunk_index_load(const char *store_path, const char *digest);
void chunk_index_save(const ChunkIndex *index, const char *store_path, const char *digest);

// Chunk, in order; lent.
const GArray *chunk_index_chunks(const ChunkIndex *index);

// A GArray of guint: the chunks that have a word of the query, the best first.
GArray *chunk_index_rank(ChunkIndex *index, const char *query, GError **error);

// Whether some chunk, heading or file name has all of these words close together, or with
// `together` false any of them. True where that cannot be told.
bool chunk_index_mentions(ChunkIndex *index, const char *words, bool together);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChunkIndex, chunk_index_free)
