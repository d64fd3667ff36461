#include "model/http/label_weights.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

// Services differ in whether they list the tokens of reasoning and of its markers, but all list
// those of the reply last. NULL when the model only thought.
static const json_t *first_token_of_reply(const Choice *choice) {
    enum { MOST_TRAILING = 64 }; // bytes after the reply, such as the end of the turn
    g_autofree char *reply = text_trimmed(choice->text->str);
    g_autoptr(GString) spelt = g_string_new(NULL);
    const json_t *token;
    size_t index;
    json_array_foreach(choice->tokens, index, token) {
        json_append_string(spelt, json_object_get(token, "token"));
    }
    if (!*reply)
        return choice->reasoning->len ? NULL : json_array_get(choice->tokens, 0);
    gsize searched = MIN(spelt->len, strlen(reply) + MOST_TRAILING);
    const char *start = g_strrstr(spelt->str + spelt->len - searched, reply);
    gsize passed = 0;
    json_array_foreach(choice->tokens, index, token) {
        passed += json_string_length(json_object_get(token, "token"));
        if (!start || spelt->str + passed > start)
            return token;
    }
    return NULL;
}

// A token counts for the label that it begins, in any case and after any space.
static double mass_of(const char *label, const json_t *likeliest) {
    double mass = 0;
    for (size_t i = 0; i < json_array_size(likeliest); i++) {
        const json_t *logprob = json_object_get(json_array_get(likeliest, i), "logprob");
        const char *spelt = json_text_at(json_array_get(likeliest, i), "token");
        g_autofree char *token = text_folded(spelt && json_is_number(logprob) ? spelt : "");
        if (strlen(token) >= MIN(2, strlen(label)) && g_str_has_prefix(label, token))
            mass += exp(fmin(json_number_value(logprob), 0));
    }
    return mass;
}

bool label_weights_read(const Choice *choice, char *const *labels, double *weights) {
    const json_t *likeliest = json_object_get(first_token_of_reply(choice), "top_logprobs");
    double total = 0;
    for (guint i = 0; labels[i]; i++)
        total += mass_of(labels[i], likeliest);
    if (total < LEAST_LABEL_MASS)
        return false;
    for (guint i = 0; weights && labels[i]; i++)
        weights[i] = mass_of(labels[i], likeliest) / total;
    return true;
}
