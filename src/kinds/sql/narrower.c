#include "kinds/sql/narrower.h"

#include "base/json.h"

// Numbers agree to 12 digits, as in a result's key.
static guint64 hash_cell(const QueryResult *result, size_t row, size_t column) {
    const json_t *cell = json_array_get(json_array_get(result->rows, row), column);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text =
        json_is_real(cell)
            ? g_strdup(g_ascii_formatd(number, sizeof number, "%.12g", json_real_value(cell)))
            : json_to_text(cell, JSON_ENCODE_ANY);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    digest[2 * sizeof(guint64)] = '\0';
    return g_ascii_strtoull(digest, NULL, 16);
}

// Of these columns of all rows, and of the rows' order only if that counts.
static guint64 hash_columns(const QueryResult *result, const size_t *columns, size_t count,
                            bool minds_order) {
    const guint64 odd = 0x9e3779b97f4a7c15;
    guint64 sum = 0;
    for (size_t row = 0; row < json_array_size(result->rows); row++) {
        guint64 hash = minds_order ? row : 0;
        for (size_t i = 0; i < count; i++) {
            hash = (hash ^ hash_cell(result, row, columns[i])) * odd;
            hash ^= hash >> 32;
        }
        sum += hash;
    }
    return sum;
}

bool result_is_part_of(const QueryResult *narrow, const QueryResult *wide) {
    size_t count = json_array_size(narrow->columns);
    size_t width = json_array_size(wide->columns);
    if (count > width || narrow->row_count != wide->row_count ||
        (size_t)wide->row_count != json_array_size(wide->rows))
        return false;
    g_autofree guint64 *hashes = g_new(guint64, width);
    for (size_t column = 0; column < width; column++)
        hashes[column] = hash_columns(wide, &column, 1, wide->order);
    g_autofree size_t *own = g_new(size_t, count);
    g_autofree size_t *matching = g_new0(size_t, count);
    for (size_t i = 0; i < count; i++) {
        own[i] = i;
        guint64 hash = hash_columns(narrow, &i, 1, wide->order);
        while (matching[i] < width && hashes[matching[i]] != hash)
            matching[i]++;
        if (matching[i] == width)
            return false;
    }
    return hash_columns(narrow, own, count, wide->order) ==
           hash_columns(wide, matching, count, wide->order);
}
