#include "support.h"

#include "server/chat_reply.h"
#include "server/protocol.h"

static reckon_finish answer(const reckon_request *request, reckon_reply *reply, void *unused) {
    reckon_reply_set_text(reply, "Answer: [1]");
    return RECKON_FINISH_COMPLETE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Catalog catalog;
    if (!catalog.engines) {
        g_autoptr(reckon_options) options = reckon_options_new();
        reckon_options_set(options, "config", "none", NULL);
        reckon_options_set(options, "no-store", NULL, NULL);
        reckon_options_set(options, "problem-budget", "calls=3,tokens=20000", NULL);
        reckon_options_set_model(options, "parrot", answer, NULL);
        g_autoptr(GError) fault = NULL;
        catalog_open(&catalog, options, NULL, NULL, &fault);
    }
    g_auto(Rejection) rejection = {0};
    g_autoptr(json_t) given = body_parse(size ? (const char *)data : "", size, &rejection);
    const Protocol *protocol = member(given, "input")    ? &responses_protocol
                               : member(given, "system") ? &messages_protocol
                                                         : &completions_protocol;
    g_autoptr(Chat) chat =
        given ? chat_read(&catalog, given, protocol->translate, &rejection) : NULL;
    for (guint i = 0; chat && !rejection.status && i < chat->runs->len; i++) {
        g_autoptr(reckon_error) error = NULL;
        reckon_run_solve(chat->runs->pdata[i], &error);
        run_failed(chat->runs->pdata[i], error, &rejection);
    }
    g_autoptr(json_t) reply = !chat || rejection.status ? protocol->error(&rejection)
                              : chat->streams           ? json_array()
                                                        : protocol->whole(chat);
    if (json_is_array(reply))
        protocol->close(chat, reply);
    g_assert(reply);
    return 0;
}
