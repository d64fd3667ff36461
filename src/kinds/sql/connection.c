#include "kinds/sql/connection.h"

#include "base/limits.h"
#include "base/text.h"

#include <string.h>

bool sql_read(SqlConnection *connection, const char *query, SqlRowVisitor *visit, void *payload) {
    g_clear_pointer(&connection->message, g_free);
    json_decref(connection->columns);
    connection->columns = json_array();
    connection->excess = WITHIN_LIMITS;
    connection->deadline =
        g_get_monotonic_time() + (gint64)(connection->limits.seconds * G_USEC_PER_SEC);
    return !connection->failure && connection->engine->read(connection, query, visit, payload);
}

char *sql_explain_failure(const SqlConnection *connection) {
    if (connection->excess == PAST_TIME)
        return g_strdup_printf("the query timed out after %g s", connection->limits.seconds);
    if (connection->excess == PAST_HEAP)
        return g_strdup_printf("the query needs more than %d MiB of memory",
                               LIMIT_SQL_HEAP_BYTES >> 20);
    if (connection->excess == PAST_SIZE)
        return g_strdup_printf("the result is larger than %d MiB", LIMIT_SQL_RESULT_BYTES >> 20);
    return g_strdup(connection->failure   ? connection->failure->message
                    : connection->message ? connection->message
                                          : "the query did not finish");
}

void sql_close(SqlConnection *connection) {
    connection->engine->close(connection);
    json_decref(connection->columns);
    g_free(connection->message);
    g_clear_error(&connection->failure);
    g_free(connection);
}

bool sql_refuse(SqlConnection *connection, char *message) {
    g_free(connection->message);
    connection->message = g_utf8_make_valid(message, -1);
    g_free(message);
    return false;
}

bool sql_must_stop(SqlConnection *connection) {
    const QueryLimits *limits = &connection->limits;
    if (!connection->excess && g_get_monotonic_time() > connection->deadline)
        connection->excess = PAST_TIME;
    return connection->excess || connection->failure ||
           (limits->may_go_on && !limits->may_go_on(limits->payload, &connection->failure));
}

// An engine may quote a cell, as in "JSON path error near '...'", and a cell may be a credential.
char *sql_message_without_cells(const char *message, char quote, const char *query) {
    const char *open = strchr(message, quote);
    const char *close = strrchr(message, quote);
    g_autofree char *quoted = open != close ? g_strndup(open + 1, (gsize)(close - open - 1)) : NULL;
    return quoted && !strstr(query, quoted)
               ? g_strdup_printf("%.*sa value of the database", (int)(open - message), message)
               : g_strdup(message);
}

char *sql_value_excerpt(const SqlValue *value, size_t characters) {
    g_autofree char *valid = g_utf8_make_valid(value->text, -1);
    return text_excerpt(valid, characters);
}

char *sql_value_literal(const SqlValue *value, size_t characters) {
    g_autofree char *excerpt = sql_value_excerpt(value, characters);
    if (value->type != SQL_TEXT)
        return g_steal_pointer(&excerpt);
    GString *literal = g_string_new(excerpt);
    g_string_replace(literal, "'", "''", 0);
    g_string_prepend_c(literal, '\'');
    return g_string_free(g_string_append_c(literal, '\''), FALSE);
}
