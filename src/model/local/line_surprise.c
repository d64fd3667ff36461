#include "model/local/line_surprise.h"

#include "model/local/prompt_tokens.h"
#include "model/local/sampler.h"

#include <string.h>

typedef struct {
    guint line;            // its position among the request's choices
    double surprise;       // in nats
    llama_token favourite; // the model's own in its place
} ReadToken;

struct LineSurprise {
    const LocalModel *model;
    guint line_count;
    GArray *tokens; // llama_token
    GArray *read;   // ReadToken, for each of those
};

LineSurprise *line_surprise_new(const LocalModel *model, const Request *request) {
    LineSurprise *surprise = g_new(LineSurprise, 1);
    *surprise = (LineSurprise){model, g_strv_length(request->choices),
                               g_array_new(FALSE, FALSE, sizeof(llama_token)),
                               g_array_new(FALSE, FALSE, sizeof(ReadToken))};
    for (guint line = 0; line < surprise->line_count; line++) {
        g_autoptr(GArray) own = tokenize_after_line_break(model, request->choices[line], false);
        g_array_append_vals(surprise->tokens, own->data, own->len);
        for (guint i = 0; i < own->len; i++)
            g_array_append_val(surprise->read, ((ReadToken){line}));
    }
    return surprise;
}

void line_surprise_free(LineSurprise *surprise) {
    if (!surprise)
        return;
    g_array_unref(surprise->tokens);
    g_array_unref(surprise->read);
    g_free(surprise);
}

const GArray *line_surprise_tokens(const LineSurprise *surprise) {
    return surprise->tokens;
}

static char *trimmed_piece(const LocalModel *model, llama_token token) {
    GString *piece = g_string_new(NULL);
    local_model_append_token(model, piece, token, false);
    return g_strstrip(g_string_free(piece, FALSE));
}

// A difference in white space alone is no surprise.
void line_surprise_read(LineSurprise *surprise, guint position, const float *logits) {
    llama_token token = g_array_index(surprise->tokens, llama_token, position);
    ReadToken *read = &g_array_index(surprise->read, ReadToken, position);
    read->favourite = likeliest_token(surprise->model, logits);
    g_autofree char *written = trimmed_piece(surprise->model, token);
    g_autofree char *expected = trimmed_piece(surprise->model, read->favourite);
    if (*written && !g_str_equal(written, expected))
        read->surprise = logits[read->favourite] - logits[token];
}

void line_surprise_fill_sample(const LineSurprise *surprise, Sample *sample) {
    const ReadToken *read = (ReadToken *)surprise->read->data;
    g_autoptr(GString) openings = g_string_new(NULL);
    double *weights = g_new0(double, surprise->line_count);
    for (guint line = 0, at = 0; line < surprise->line_count; line++) {
        g_autoptr(GString) before = g_string_new(NULL);
        g_autoptr(GString) opening = g_string_new(NULL);
        for (; at < surprise->read->len && read[at].line == line; at++) {
            if (read[at].surprise > weights[line]) {
                weights[line] = read[at].surprise;
                g_string_assign(opening, before->str);
                local_model_append_token(surprise->model, opening, read[at].favourite, false);
            }
            local_model_append_token(surprise->model, before,
                                     g_array_index(surprise->tokens, llama_token, at), false);
        }
        g_string_append_len(openings, opening->str, (gssize)strcspn(opening->str, "\n"));
        g_string_append_c(openings, '\n');
    }
    *sample = (Sample){FINISH_STOP, g_utf8_make_valid(openings->str, -1), .weights = weights};
}
