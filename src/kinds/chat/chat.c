// The next reply in a client's chat. Its messages go to the model as they are, and replies are kept
// as they were written.
#include "base/error.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/chat/chat_body.h"
#include "search/answers.h"

#include <math.h>
#include <string.h>

typedef struct {
    ChatBody *body;
    Schema *schema;    // that a reply in words must fit, or NULL
    Request *as_text;  // all of it as plain messages
    GHashTable *tools; // name to the Schema of its arguments, or to NULL; once it has been called
    GPtrArray *judged; // ChatBody: it with a reply and a question, lent to the judge's requests
} Conversation;

static bool read_field(json_t *members, const char *name, const char *text, GError **error) {
    json_error_t cause;
    g_autoptr(json_t) value = json_loads(text, 0, &cause);
    if (g_str_equal(name, "messages") && !json_is_object(json_array_get(value, 0)) &&
        !g_str_equal(text, "[]"))
        return !json_object_set_new(members, name,
                                    json_pack("[{ssss}]", "role", "user", "content", text));
    if (!value && g_str_equal(name, "tool_choice"))
        value = json_string(text);
    if (!value)
        return fail(error, ERROR_USAGE, "'%s' is not JSON: %s", name, cause.text) ||
               error_set_subject(error, name);
    if (!g_str_equal(name, "settings"))
        return !json_object_set(members, name, value);
    const char *key;
    json_t *setting;
    json_object_foreach(value, key, setting) {
        if (!text_has_word(CHAT_SETTINGS, key))
            return fail(error, ERROR_USAGE, "the setting '%s' is not supported", key);
        json_object_set(members, key, setting);
    }
    return true;
}

static Request *as_plain_messages(const ChatBody *body) {
    const char *const roles[] = {"system", "user", "assistant", NULL};
    g_autoptr(json_t) turns = chat_turns(body, (ToolSupport){0});
    Request *request = request_new();
    for (size_t i = 0; i < json_array_size(turns); i++)
        request_add_message(request,
                            text_index(json_text_at(json_array_get(turns, i), "role"), roles),
                            json_text_at(json_array_get(turns, i), "content"));
    if (!request->messages->len)
        request_add_message(request, ROLE_USER, "");
    return request;
}

// `fields` are texts, by name. Adds those that are JSON to `typed`.
static Conversation *conversation_new(const json_t *fields, json_t *typed, GError **error) {
    static const char *const names[] = {"messages", "tools", "tool_choice", "response_format",
                                        "settings"};
    g_autoptr(json_t) members = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *text = json_text_at(fields, names[i]);
        if (text && !read_field(members, names[i], text, error))
            return NULL;
        if (json_object_get(members, names[i]))
            json_object_set(typed, names[i], json_object_get(members, names[i]));
    }
    g_autoptr(ChatBody) body = chat_body_new(members, error);
    g_autoptr(json_t) root = body ? chat_reply_schema(body) : NULL;
    Schema *schema = root ? schema_new(root, error) : NULL;
    if (root && !schema) {
        g_prefix_error(error, "'response_format': ");
        error_set_subject(error, "response_format");
    }
    if (!body || (root && !schema))
        return NULL;
    Conversation *conversation = g_new(Conversation, 1);
    *conversation = (Conversation){
        body, schema, as_plain_messages(body),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)schema_free),
        g_ptr_array_new_with_free_func((GDestroyNotify)chat_body_free)};
    body = NULL;
    return conversation;
}

static void conversation_free(Conversation *conversation) {
    g_ptr_array_unref(conversation->judged);
    g_hash_table_unref(conversation->tools);
    request_free(conversation->as_text);
    schema_free(conversation->schema);
    chat_body_free(conversation->body);
    g_free(conversation);
}

// What a judge is shown.
static char *conversation_transcript(const Conversation *conversation) {
    const Request *plain = conversation->as_text;
    if (plain->messages->len == 1)
        return g_strdup(request_prompt(plain));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < plain->messages->len; i++)
        g_string_append_printf(text, "%s%s: %s", i ? "\n\n" : "",
                               role_name(request_message(plain, i)->role),
                               request_message(plain, i)->text);
    return g_string_free(text, FALSE);
}

static GStrv stops_of(json_t *stop) {
    g_autoptr(json_t) list = json_is_array(stop) ? json_incref(stop) : json_pack("[O*]", stop);
    g_autoptr(GPtrArray) stops = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_string_length(json_array_get(list, i)))
            g_ptr_array_add(stops, (char *)json_string_value(json_array_get(list, i)));
    g_ptr_array_add(stops, NULL);
    return stops->len > 1 ? g_strdupv((char **)stops->pdata) : NULL;
}

// An agent lists many tools and calls few. A schema that cannot be read holds a call to nothing.
static const Schema *schema_of(Conversation *conversation, const json_t *tool) {
    const char *name = function_name(tool);
    json_t *parameters = function_member(tool, "parameters");
    if (!g_hash_table_contains(conversation->tools, name))
        g_hash_table_insert(conversation->tools, (char *)name,
                            parameters ? schema_new_lenient(parameters) : NULL);
    return g_hash_table_lookup(conversation->tools, name);
}

static char *error_of_call(Conversation *conversation, const json_t *call) {
    g_autofree char *name = text_excerpt(function_name(call), 80);
    const json_t *tool = tools_find(conversation->body->tools, function_name(call));
    const char *arguments = json_string_value(function_member(call, "arguments"));
    g_autoptr(json_t) value = json_loads(arguments, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    if (!tool)
        return g_strdup_printf("it calls '%s', which is not offered", name);
    if (!json_is_object(value))
        return g_strdup_printf("the arguments of %s are not a JSON object", name);
    const Schema *schema = schema_of(conversation, tool);
    g_autofree char *misfit = schema ? schema_misfit(schema, arguments) : NULL;
    return misfit ? g_strdup_printf("the arguments of %s do not fit, %s", name, misfit) : NULL;
}

// Gives a thought about that sample its message.
static void chat_reply_attach(Thought *thought, const Sample *sample) {
    g_autoptr(json_t) calls =
        sample->calls ? json_loads(sample->calls, JSON_ALLOW_NUL, NULL) : NULL;
    g_autoptr(json_t) opaque =
        sample->opaque ? json_load_lossy(sample->opaque, strlen(sample->opaque), 0) : NULL;
    ChatEnd end = sample->finish == FINISH_LENGTH    ? ENDED_AT_LIMIT
                  : sample->finish == FINISH_REFUSED ? ENDED_BY_FILTER
                  : sample->calls                    ? ENDED_IN_CALLS
                                                     : ENDED_WHOLE;
    thought->message =
        chat_message_copy(&(ChatMessage){sample->calls && !*sample->text ? NULL : sample->text,
                                         sample->reasoning, calls, end, opaque, sample->stop_text});
}

static char *spell_calls(const json_t *calls) {
    g_autoptr(json_t) list = json_array();
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_t *written = function_member(json_array_get(calls, i), "arguments");
        g_autofree char *marked = json_mark_numbers(json_string_value(written), false);
        json_t *value = json_loads(marked, 0, NULL);
        json_array_append_new(list,
                              json_pack("{ssso}", "name", function_name(json_array_get(calls, i)),
                                        "arguments", value ? value : json_incref(written)));
    }
    return json_to_exact_text(list, 0);
}

// A client that gave a schema parses all of the reply, so any words around the JSON go.
static void strip_to_json(Thought *thought, const Schema *schema) {
    g_autofree char *misfit = schema_misfit(schema, thought->answer);
    char *json = misfit
                     ? answer_read(&(AnswerReader){ANSWER_JSON, .schema = schema}, thought->answer)
                     : NULL;
    if (!json)
        return;
    g_free(thought->answer);
    thought->answer = json;
    g_free(thought->message->content);
    thought->message->content = g_strdup(json);
}

// A thought, outside the graph as yet, for a whole sample. Its answer is its text, or its tool
// calls as a JSON list of names and arguments.
static Thought *chat_reply_read(const Problem *problem, const Sample *sample, Thought *parent) {
    Thought *thought = thought_new(KIND_ANSWER, sample->text, parent);
    chat_reply_attach(thought, sample);
    const json_t *calls = thought_tool_calls(thought);
    if (calls) {
        thought->answer = spell_calls(calls);
        g_free(thought->text);
        thought->text = g_strconcat(sample->text, *sample->text ? "\n" : "", thought->answer, NULL);
    } else if (text_is_blank(sample->text)) {
        thought_mark(thought, THOUGHT_UNREADABLE, "the reply is empty");
    } else {
        thought->answer = g_strdup(sample->text);
        if (problem->reader.schema)
            strip_to_json(thought, problem->reader.schema);
    }
    return thought;
}

static bool prepare_input(Problem *problem, GError **error) {
    if (!problem->state)
        problem_set_state(problem, conversation_new(problem->fields, problem->typed, error),
                          (GDestroyNotify)conversation_free);
    const Conversation *conversation = problem->state;
    if (!conversation)
        return false;
    problem->reader.schema = conversation->schema;
    g_free(problem->text);
    problem->text = conversation_transcript(conversation);
    return true;
}

// A reply to a user's image that the model never saw would be a guess.
static bool begin_run(Search *search) {
    const Conversation *conversation = search->problem->state;
    if (search->spec.can.generator.pass_images || !chat_has_image_from(conversation->body, "user"))
        return true;
    fail(
        &search->stop, ERROR_USAGE,
        "a user's message has an image, and this model takes only text; serve one that sees images over HTTP");
    return error_set_subject(&search->stop, "messages");
}

// An in-process model has just read the conversation, and would take as long again over a
// transcript of it. A judge that only weighs labels cannot be drawn into calling a tool.
static bool judges_in_place(const Search *search, const Conversation *conversation,
                            const Bindings *bindings) {
    enum { LONGEST_READ_AGAIN = 1000 }; // bytes
    return bindings->label_only && search->spec.can.judge.count_tokens &&
           !conversation->body->must_call && !conversation->schema &&
           request_bytes(conversation->as_text) > LONGEST_READ_AGAIN;
}

// The conversation, then the reply, and then the judge's question about it. NULL if the task's
// prompt has worked examples.
static Request *judge_in_place(const Problem *problem, const Bindings *bindings) {
    const Conversation *conversation = problem->state;
    g_autofree char *earlier = prompt_text(problem, task_prompt(problem->task, "earlier_turns"));
    g_autofree char *reply = prompt_text(problem, task_prompt(problem->task, "last_reply"));
    Problem above = *problem;
    above.text = earlier;
    Bindings last = *bindings;
    last.steps = last.state = last.draft = reply;
    g_autoptr(Request) question = prompt_request(&above, PROMPT_VALUE, &last);
    if (question->messages->len !=
        2) // the system's message, which asks for one word, and the user's
        return NULL;
    g_autofree char *text =
        g_strjoin("\n\n", request_prompt(question), request_message(question, 0)->text, NULL);
    g_autoptr(json_t) members = json_copy(conversation->body->members);
    json_t *messages = json_copy(json_object_get(members, "messages"));
    g_autoptr(json_t) turns = json_pack("[{ssss} {ssss}]", "role", "assistant", "content",
                                        bindings->steps, "role", "user", "content", text);
    json_array_extend(messages, turns);
    json_object_set_new(members, "messages", messages);
    json_object_del(members, "top_p");
    ChatBody *body = chat_body_new(members, NULL);
    if (!body)
        return NULL;
    g_ptr_array_add(conversation->judged, body);
    Request *request = as_plain_messages(body);
    request->chat = body;
    return request;
}

// The first replies come from the messages themselves, asked for as the client did.
static Request *build_request(Search *search, const Problem *problem, PromptId prompt,
                              const Bindings *bindings) {
    const Conversation *conversation = problem->state;
    if (!conversation || (prompt != PROMPT_ANSWER && prompt != PROMPT_REASON)) {
        Request *request = conversation && prompt == PROMPT_VALUE &&
                                   judges_in_place(search, conversation, bindings)
                               ? judge_in_place(problem, bindings)
                               : NULL;
        request = request ? request : prompt_request(problem, prompt, bindings);
        if (conversation && prompt == task_prompt(search->task, "conform"))
            request->response_format = chat_member(conversation->body, "response_format");
        return request;
    }
    Request *request = prompt_empty_request(problem, prompt);
    const Request *plain = conversation->as_text;
    for (guint i = 0; i < plain->messages->len; i++)
        request_add_message(request, request_message(plain, i)->role,
                            request_message(plain, i)->text);
    request->chat = conversation->body;
    request->schema = conversation->schema ? conversation->schema->text : NULL;
    request->stop = stops_of(chat_member(conversation->body, "stop"));
    request->leaves_temperature = isnan(search->sampling.temperature);
    request->has_clients_limit = search->sampling.most_tokens;
    request->is_only_call = search->spec.strategy->asks_once && !search->label;
    request->is_relayed = search->sampling.relays && request->is_only_call && !request->schema;
    return request;
}

// Of a step or a trace. Whole replies go to read_sample.
static void read_answer(Search *search, Thought *thought, const char *reply) {
    thought->answer = answer_read(&(AnswerReader){ANSWER_TEXT, .keeps_fences = true}, reply);
}

static Thought *read_sample(Search *search, const Ask *ask, guint index, Thought *parent) {
    const Request *request = future_request(ask->future);
    const Sample *sample = &ask->reply->samples[index];
    bool is_whole_reply = request->chat || request->schema || ask->prompt == PROMPT_REFINE;
    if (is_whole_reply && sample->finish == FINISH_STOP)
        return chat_reply_read(search->problem, sample, parent);
    Thought *thought = search_read_sample(search, ask, index, KIND_ANSWER, parent);
    if (is_whole_reply && sample->finish != FINISH_MISSING)
        chat_reply_attach(thought, sample);
    return thought;
}

static char *form_error(const Problem *problem, const Thought *answer) {
    Conversation *conversation = problem->state;
    const json_t *calls = thought_tool_calls(answer);
    if (!conversation)
        return NULL;
    if (conversation->body->must_call && !json_array_size(calls))
        return g_strdup("it calls no tool, and tool_choice requires one");
    if (json_array_size(calls) > 1 &&
        json_is_false(chat_member(conversation->body, "parallel_tool_calls")))
        return g_strdup("it makes several calls, and parallel_tool_calls is false");
    char *message = NULL;
    for (size_t i = 0; !message && i < json_array_size(calls); i++)
        message = error_of_call(conversation, json_array_get(calls, i));
    return message;
}

// A client gets an ill-formed reply rather than none, and the result says what is wrong with it.
static Thought *first_ill_formed(const Search *search) {
    for (guint id = 0; id < search->graph->thoughts->len; id++) {
        Thought *thought = search->graph->thoughts->pdata[id];
        if (thought->message && thought->status == THOUGHT_INVALID)
            return thought;
    }
    return NULL;
}

// The client gets the answer's message, or with no answer the first message that came.
static ChatMessage *final_message(const Search *search) {
    const Thought *answer = answer_best(search);
    ChatMessage plain = {answer ? answer->answer : NULL};
    const ChatMessage *message = !answer ? NULL : answer->message ? answer->message : &plain;
    for (guint id = 0; !message && id < search->graph->thoughts->len; id++)
        message = ((Thought *)search->graph->thoughts->pdata[id])->message;
    return chat_message_copy(message);
}

const TaskKind chat_kind = {
    .name = "chat",
    .needed_field = "messages",
    .takes_messages = true,
    .prepare_input = prepare_input,
    .begin_run = begin_run,
    .fallback_answer = first_ill_formed,
    .tune_skips = "cot refine",
    .build_request = build_request,
    .read_answer = read_answer,
    .read_sample = read_sample,
    .form_error = form_error,
    .final_message = final_message,
};
