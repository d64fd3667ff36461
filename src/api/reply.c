#include "config/callbacks.h"

#include <math.h>

void reckon_reply_set_text(reckon_reply *reply, const char *text) {
    g_free(reply->text);
    reply->text = text ? g_utf8_make_valid(text, -1) : NULL;
}

void reckon_reply_set_key(reckon_reply *reply, const char *key) {
    g_free(reply->key);
    reply->key = key ? g_utf8_make_valid(key, -1) : NULL;
}

void reckon_reply_set_score(reckon_reply *reply, double score) {
    reply->score = isfinite(score) ? score : NAN;
}

void reckon_reply_set_tokens(reckon_reply *reply, int64_t prompt_tokens,
                             int64_t completion_tokens) {
    reply->prompt_tokens = MAX(prompt_tokens, 0);
    reply->completion_tokens = MAX(completion_tokens, 0);
}
