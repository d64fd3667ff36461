#include "support.h"

#include "server/chat_reply.h"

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
    g_autoptr(Chat) chat = chat_read(&catalog, size ? (const char *)data : "", size, &rejection);
    g_autoptr(reckon_error) error = NULL;
    if (chat)
        reckon_run_solve(chat->run, &error);
    g_autoptr(json_t) reply = !chat || chat_failed(chat, error, &rejection)
                                  ? rejection_to_json(&rejection)
                              : chat->streams ? chat_last_chunks(chat)
                                              : chat_completion(chat);
    g_assert(reply);
    return 0;
}
