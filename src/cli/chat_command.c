// `reckon chat`: a conversation in the terminal. Each turn is a run of the `chat` task on all the
// messages so far. `/harder` runs `ask` on the last question, and puts its answer in the reply's
// place.
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/line_editor.h"
#include "cli/one_run.h"
#include "cli/terminal.h"

#include <string.h>
#include <unistd.h>

#define HARDER_STRATEGY "cot-sc:n=5"

typedef struct {
    reckon_engine *engine;
    const reckon_options *options;
    reckon_task *chat_task, *ask_task;
    json_t *messages; // the user's and the model's by turns, each with `role` and `content`
    int exit_code;    // of the last turn that failed, or 0
} Chat;

static void add_message(Chat *chat, const char *role, const char *text) {
    json_array_append_new(chat->messages, json_pack("{ssss}", "role", role, "content", text));
}

static void drop_last_message(Chat *chat) {
    json_array_remove(chat->messages, json_array_size(chat->messages) - 1);
}

static reckon_code open_turn(reckon_run **run, const Chat *chat, reckon_error **error) {
    const char *system = options_text(chat->options, OPTION_SYSTEM);
    g_autoptr(json_t) messages = json_copy(chat->messages);
    if (system)
        json_array_insert_new(messages, 0,
                              json_pack("{ssss}", "role", "system", "content", system));
    g_autoptr(json_t) input = json_pack("{sO}", "messages", messages);
    g_autofree char *text = json_to_text(input, 0);
    reckon_code code = reckon_run_new(run, chat->engine, chat->chat_task, NULL, error);
    return code ? code : reckon_run_set_json(*run, text, error);
}

// Takes the error. Returns whether the run gave any reply, which is then the last message. One that
// was interrupted or cut off counts as far as it came.
static bool finish_turn(Chat *chat, reckon_run *run, Progress *progress, reckon_code code,
                        reckon_error *error) {
    const reckon_result *result = run ? reckon_run_result(run) : NULL;
    const char *reply = result && result->answer                      ? result->answer
                        : progress->reply && progress->is_plain_reply ? progress->reply->str
                                                                      : NULL;
    if (result && result->stop == RECKON_STOP_INTERRUPTED)
        report_reply(result->answer, progress);
    else if (result)
        report_result(result, (RunRows){0}, REPORT_BRIEF, progress);
    if (code)
        chat->exit_code = print_failure(code, error);
    if (reply)
        add_message(chat, "assistant", reply);
    return reply != NULL;
}

// A chat that is too long loses the older half of its turns until it fits. A question that gets no
// reply leaves the chat as it was.
static void answer(Chat *chat, const char *question) {
    g_autoptr(json_t) before = json_copy(chat->messages);
    add_message(chat, "user", question);
    for (bool has_forgotten = false;; has_forgotten = true) {
        g_autoptr(reckon_run) run = NULL;
        g_auto(Progress)
            progress = {.is_plain_reply = true, .may_use_output = isatty(STDOUT_FILENO)};
        reckon_error *error = NULL;
        reckon_code code = open_turn(&run, chat, &error);
        if (!code) {
            run_preview_reply(run);
            reckon_run_set_option(run, "one-of-many", "on", NULL);
            code = solve_until_interrupted(run, &progress, &error);
        }
        size_t earlier_turns = json_array_size(chat->messages) / 2;
        if (!code || reckon_error_cause(error) != RECKON_CAUSE_CONTEXT || !earlier_turns) {
            if (!finish_turn(chat, run, &progress, code, error)) {
                json_array_clear(chat->messages);
                json_array_extend(chat->messages, before);
            }
            return;
        }
        reckon_error_free(error);
        if (!has_forgotten)
            print_error(0, "the chat no longer fits the model's context, so its start is left out");
        for (size_t i = 0; i < (earlier_turns + 1) / 2 * 2; i++)
            json_array_remove(chat->messages, 0);
    }
}

static reckon_code open_search(reckon_run **run, const Chat *chat, const char *strategy,
                               reckon_error **error) {
    const char *system = options_text(chat->options, OPTION_SYSTEM);
    size_t last = json_array_size(chat->messages) - 1;
    const char *question = json_text_at(json_array_get(chat->messages, last), "content");
    reckon_code code = reckon_run_new(run, chat->engine, chat->ask_task, strategy, error);
    if (!code && system)
        code = reckon_run_add_message(*run, "system", system, error);
    for (size_t i = 0; i < last && !code; i++) {
        const json_t *message = json_array_get(chat->messages, i);
        code = reckon_run_add_message(*run, json_text_at(message, "role"),
                                      json_text_at(message, "content"), error);
    }
    if (!code)
        code = reckon_run_set_option(*run, "keep-fences", "on", error);
    return code ? code : reckon_run_set_input(*run, "question", question, error);
}

static void search_harder(Chat *chat, const char *strategy) {
    size_t count = json_array_size(chat->messages);
    if (!count) {
        print_error(0, "ask a question first");
        return;
    }
    g_autoptr(json_t) first_reply = json_incref(json_array_get(chat->messages, count - 1));
    drop_last_message(chat);
    g_autoptr(reckon_run) run = NULL;
    g_auto(Progress) progress = {0};
    reckon_error *error = NULL;
    reckon_code code = open_search(&run, chat, *strategy ? strategy : HARDER_STRATEGY, &error);
    if (!code)
        code = solve_until_interrupted(run, &progress, &error);
    if (!finish_turn(chat, run, &progress, code, error))
        json_array_append(chat->messages, first_reply);
}

static void print_commands(void) {
    terminal_print(
        stdout, STYLE_PLAIN,
        "  /harder [SPEC]  search for a better answer to the last question; by default\n"
        "                  with " HARDER_STRATEGY ". For a sum, try `/harder program`\n"
        "  /clear          start a new conversation\n"
        "  /help           print this\n"
        "  /exit           leave, as Ctrl-D does\n"
        "Put \"\"\" before and after a message of several lines. Ctrl-C stops a reply.\n");
}

// A message that starts with a path, such as /etc/hosts, is no command.
static char *command_in(const char *message) {
    size_t length = *message == '/' ? strspn(message + 1, G_CSET_a_2_z G_CSET_A_2_Z "?") : 0;
    return length && strchr(" \n", message[length + 1]) ? g_strndup(message, length + 1) : NULL;
}

// Returns whether the chat goes on.
static bool take_message(Chat *chat, const char *message) {
    static const char *const names[] = {"/harder", "/clear", "/help", "/?",
                                        "/exit",   "/quit",  "/bye",  NULL};
    enum { HARDER, CLEAR, HELP, SHORT_HELP, FIRST_EXIT };
    g_autofree char *command = command_in(message);
    int index = command ? text_index(command, names) : -1;
    g_autofree char *argument = command ? text_trimmed(message + strlen(command)) : NULL;
    g_autoptr(GError) error = NULL;
    if (!command && *message)
        answer(chat, message);
    else if (command && index < 0 && !fail_unknown(&error, "command", command, names))
        print_gerror(error);
    else if (index == HARDER)
        search_harder(chat, argument);
    else if (index == CLEAR)
        json_array_clear(chat->messages);
    else if (index == HELP || index == SHORT_HELP)
        print_commands();
    return index < FIRST_EXIT;
}

static int converse(Chat *chat) {
    bool is_person = isatty(STDIN_FILENO);
    if (is_person)
        terminal_print(stderr, STYLE_DIM, "Chatting with %s. /help lists the commands.\n",
                       reckon_engine_describe(chat->engine)->model);
    g_autoptr(LineEditor) editor = line_editor_new(reckon_engine_describe(chat->engine)->store);
    for (bool goes_on = true; goes_on;) {
        g_autofree char *message = line_editor_read(editor);
        goes_on = message && take_message(chat, message);
    }
    return is_person ? 0 : chat->exit_code;
}

static int run_chat(const Arguments *arguments) {
    g_autoptr(reckon_task) chat_task = NULL;
    g_autoptr(reckon_task) ask_task = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    reckon_error *error = NULL;
    reckon_code code = reckon_task_load(&chat_task, "chat", &error);
    if (!code)
        code = reckon_task_load(&ask_task, "ask", &error);
    if (!code)
        code = reckon_engine_open(&engine, arguments->options, &error);
    if (!code)
        code = load_models(engine, &error);
    if (code)
        return print_failure(code, error);
    g_autoptr(json_t) messages = json_array();
    return converse(&(Chat){engine, arguments->options, chat_task, ask_task, messages});
}

const Command chat_command = {
    .name = "chat",
    .summary = "have a conversation in the terminal",
    .usage = "chat [OPTIONS]",
    .about = "Has a conversation, with line editing and history. /harder searches for a better\n"
             "answer to the last question, and /help lists the other commands.",
    .example = "reckon chat -m ollama/qwen3:4b",
    .scope = COMMAND_CHAT,
    .uses_model = true,
    .run = run_chat};
