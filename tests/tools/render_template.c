// Prints the prompt that the in-process back end makes of a chat template.
// Usage: render_template FILE off|on ROLE TEXT [ROLE TEXT]...
#include "base/text.h"
#include "model/local/chat_template.h"

#include <stdio.h>

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Request) request = request_new();
    g_autofree char *source = NULL;
    if (argc < 5 || !think_parse(argv[2], &request->settings.think) ||
        !g_file_get_contents(argv[1], &source, NULL, NULL))
        return 2;
    for (int i = 3; i + 1 < argc; i += 2)
        request_add_message(
            request,
            text_index(argv[i], (const char *const[]){"system", "user", "assistant", NULL}),
            argv[i + 1]);
    g_autoptr(ChatTemplate) chat = chat_template_new(source, "<s>", "</s>", NULL, &error);
    g_autofree char *prompt = chat ? chat_template_render(chat, request, &error) : NULL;
    fputs(prompt ? prompt : error->message, prompt ? stdout : stderr);
    return !prompt;
}
