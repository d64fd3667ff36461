#include "task/task_keys.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/url.h"
#include "task/answer_form.h"
#include "task/kind.h"
#include "task/learned_judge.h"
#include "task/operation_graph.h"

#include <string.h>

// One key of a task file, with its value.
typedef struct {
    Task *task;
    const char *key;
    const Yaml *value;
    const char *folder; // of the file
    void *member;       // of the task, that the key sets
    double least, most; // of a number
} TaskKey;

static bool read_text(const TaskKey *entry, const char **text, GError **error) {
    if (!yaml_expect(entry->value, YAML_TEXT, entry->key, error))
        return false;
    *text = g_strstrip(entry->value->text);
    return true;
}

static bool set_text(const TaskKey *entry, GError **error) {
    return read_text(entry, entry->member, error);
}

static bool read_word(const TaskKey *entry, const char *what, const char *const *words, int *index,
                      GError **error) {
    const char *word = NULL;
    if (!read_text(entry, &word, error))
        return false;
    *index = text_index(word, words);
    return *index >= 0 || fail_unknown(error, what, word, words) ||
           yaml_locate(entry->value, error);
}

// "a, b" is taken for [a, b].
static GStrv read_names(const TaskKey *entry, const char *what, GError **error) {
    if (entry->value->kind != YAML_TEXT || !strchr(entry->value->text, ','))
        return yaml_to_strv(entry->value, what, error);
    GStrv names = text_split_items(g_strchomp(entry->value->text), ",");
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

static bool set_input(const TaskKey *entry, GError **error) {
    GStrv fields = read_names(entry, "a field of input", error);
    if (!fields)
        return false;
    g_strfreev(entry->task->input.required);
    entry->task->input.required = fields;
    entry->task->input.repeated = NULL;
    g_clear_pointer(&entry->task->input.question_field, g_free);
    for (char **field = fields; *field; field++) {
        if (!g_str_has_suffix(*field, "*"))
            continue;
        if (entry->task->input.repeated)
            return yaml_fail(entry->value, error, "only one field can hold several texts");
        (*field)[strlen(*field) - 1] = '\0';
        entry->task->input.repeated = *field;
    }
    return fields[0] || yaml_fail(entry->value, error, "input needs at least one field");
}

static bool set_names(const TaskKey *entry, GError **error) {
    GStrv read = read_names(entry, "a name", error);
    if (!read)
        return false;
    g_strfreev(*(GStrv *)entry->member);
    *(GStrv *)entry->member = read;
    return true;
}

static bool set_ratings(const TaskKey *entry, GError **error) {
    GStrv *ratings = entry->member;
    if (!set_names(entry, error))
        return false;
    if (!**ratings)
        g_clear_pointer(ratings, g_strfreev);
    return true;
}

static bool read_regex(AnswerReader *reader, const Yaml *map, GError **error) {
    const Yaml *source = yaml_get(map, "regex");
    if (!source || source->kind != YAML_TEXT)
        return yaml_fail(map, error, "regex needs a pattern, in quotes");
    g_autoptr(GError) cause = NULL;
    reader->type = ANSWER_REGEX;
    reader->regex = pattern_compile(source->text, G_REGEX_MULTILINE, &cause);
    return reader->regex || yaml_fail(source, error, "%s", cause->message);
}

static bool read_choices(Task *task, const Yaml *list, GError **error) {
    GStrv choices =
        list->kind == YAML_TEXT ? choices_split(list->text) : yaml_to_strv(list, "a choice", error);
    return choices && (task_set_choices(task, choices, error) || yaml_locate(list, error));
}

// {regex: PATTERN}, {choices: [...]} or {schema: ...}. A schema's file is relative to `folder`.
static bool read_answer_map(Task *task, const Yaml *map, const char *folder, GError **error) {
    if (!yaml_check_keys(map, "key", (const char *const[]){"regex", "schema", "choices", NULL},
                         error))
        return false;
    const Yaml *source = yaml_get(map, "schema");
    if (map->keys->len > 1)
        return yaml_fail(map, error,
                         "an answer has a regex or a schema, not both, or else choices");
    if (yaml_get(map, "choices"))
        return read_choices(task, yaml_get(map, "choices"), error);
    if (!source)
        return read_regex(&task->answer.reader, map, error);
    g_autoptr(json_t) json = yaml_to_json(source);
    if (json_is_string(json)) {
        g_autofree char *path = g_canonicalize_filename(source->text, folder);
        json_decref(json);
        json = schema_file_read(path, error);
    }
    return (json && task_set_schema(task, json, error)) || yaml_locate(source, error);
}

static bool set_answer(const TaskKey *entry, GError **error) {
    AnswerReader *reader = &entry->task->answer.reader;
    task_clear_answer(entry->task);
    if (entry->value->kind == YAML_MAP)
        return read_answer_map(entry->task, entry->value, entry->folder, error);
    int type = 0;
    if (!read_word(entry, "answer type", answer_type_names, &type, error))
        return false;
    reader->type = type;
    return type != ANSWER_REGEX ||
           yaml_fail(entry->value, error, "give the pattern too: answer: {regex: 'PATTERN'}");
}

static bool needs_a_shell(const char *line) {
    PATTERN(quoted, "(?s)'[^']*'|\"(?:[^\"\\\\]++|\\\\.)*+\"|\\\\.");
    g_autofree char *bare = text_trimmed(line);
    pattern_replace(&quoted, &bare, "");
    return strpbrk(bare, "|&;<>`\n") != NULL;
}

// One line is split into words as a shell would split it, but no shell runs.
static bool set_command(const TaskKey *entry, GError **error) {
    TaskCommand *command = entry->member;
    if (entry->value->kind == YAML_TEXT && needs_a_shell(entry->value->text))
        return yaml_fail(entry->value, error,
                         "%s is one command and runs without a shell; for a pipe, a redirection "
                         "or several commands, write [sh, -c, 'COMMANDS']",
                         entry->key);
    g_clear_pointer(&command->argv, g_strfreev);
    g_free(command->folder);
    command->folder = g_strdup(entry->folder);
    if (entry->value->kind == YAML_TEXT)
        g_shell_parse_argv(entry->value->text, NULL, &command->argv, NULL);
    else if (!(command->argv = yaml_to_strv(entry->value, "an argument", error)))
        return false;
    if (!command->argv || !command->argv[0])
        return yaml_fail(entry->value, error, "%s must be a command, such as [python3, %s.py]",
                         entry->key, entry->key);
    return true;
}

static bool set_named_rules(Task *task, const char *name, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Rules *const *rules = task->registry->rules; *rules; rules++) {
        if (g_ascii_strcasecmp(name, (*rules)->name) == 0) {
            task_set_rules(task, *rules);
            return true;
        }
        g_ptr_array_add(names, (char *)(*rules)->name);
    }
    for (const TaskKind *const *kind = task->registry->kinds; *kind; kind++) {
        if (!(*kind)->name)
            continue;
        if (g_ascii_strcasecmp(name, (*kind)->name) == 0) {
            task_set_kind(task, *kind, NULL);
            return true;
        }
        g_ptr_array_add(names, (char *)(*kind)->name);
    }
    g_ptr_array_add(names, NULL);
    return fail_unknown(error, "rules", name, (const char *const *)names->pdata);
}

// The key names a built-in rule set or a kind of job, or else it gives a command.
static bool set_rules(const TaskKey *entry, GError **error) {
    Task *task = entry->task;
    const char *name = NULL;
    if (entry->value->kind != YAML_LIST && !read_text(entry, &name, error))
        return false;
    bool is_command = !name || strpbrk(name, " /.");
    task_set_rules(task, NULL);
    task_set_kind(task, is_command ? task->registry->command_kind : task->registry->default_kind,
                  NULL);
    if (is_command)
        return set_command(entry, error);
    g_clear_pointer(&task->checks.rules_command.argv, g_strfreev);
    return set_named_rules(task, name, error) || yaml_locate(entry->value, error);
}

static bool set_check_jobs(const TaskKey *entry, GError **error) {
    double jobs = 0;
    if (!yaml_to_number(entry->value, entry->key, 1, LIMIT_CHECK_JOBS, &jobs, error))
        return false;
    entry->task->checks.jobs = (guint)jobs;
    return jobs == entry->task->checks.jobs ||
           yaml_fail(entry->value, error, "check_jobs must be a whole number");
}

static bool set_check_exit(const TaskKey *entry, GError **error) {
    static const char *const modes[] = {"strict", "any", NULL};
    int mode = 0;
    if (!read_word(entry, "check_exit", modes, &mode, error))
        return false;
    entry->task->checks.command.any_exit_fails = mode;
    return true;
}

static bool set_sandbox(const TaskKey *entry, GError **error) {
    Task *task = entry->task;
    task->checks.is_sandboxed = true;
    bool is_map = entry->value->kind == YAML_MAP;
    if (!(is_map ? yaml_check_keys(entry->value, "key", (const char *const[]){"read", NULL}, error)
                 : yaml_to_switch(entry->value, "sandbox", &task->checks.is_sandboxed, error)))
        return false;
    const Yaml *paths = yaml_get(entry->value, "read");
    g_clear_pointer(&task->checks.readable, g_strfreev);
    if (paths && !(task->checks.readable = yaml_to_strv(paths, "a path", error)))
        return false;
    for (char **path = task->checks.readable; path && *path; path++) {
        g_autofree char *given = *path;
        *path = g_canonicalize_filename(given, entry->folder);
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return yaml_fail(paths, error, "there is no %s to read", *path);
    }
    return true;
}

static bool set_fixed(const TaskKey *entry, GError **error) {
    Task *task = entry->task;
    g_auto(GStrv) names = task_field_names(task);
    if (!yaml_check_keys(entry->value, "input field", (const char *const *)names, error))
        return false;
    for (guint i = 0; i < entry->value->keys->len; i++) {
        const char *name = task_find_field(task, yaml_key(entry->value, i)->text);
        json_t *value = yaml_to_json(yaml_item(entry->value, i));
        if (g_strcmp0(name, task->kind->path_field) == 0 && json_is_string(value) &&
            !url_has_scheme(json_string_value(value))) {
            g_autofree char *path =
                g_canonicalize_filename(json_string_value(value), entry->folder);
            json_string_set(value, path);
        }
        json_object_set_new(task->input.fixed, name, value);
    }
    return true;
}

static bool set_goal(const TaskKey *entry, GError **error) {
    static const char *const goals[] = {"pass", "best", NULL};
    int goal = 0;
    if (!read_word(entry, "goal", goals, &goal, error))
        return false;
    entry->task->scoring.goal = goal;
    return true;
}

static bool set_number(const TaskKey *entry, GError **error) {
    return yaml_to_number(entry->value, entry->key, entry->least, entry->most, entry->member,
                          error);
}

static bool set_max_tokens(const TaskKey *entry, GError **error) {
    return yaml_to_token_limit(entry->value, entry->member, error);
}

static bool set_list(const TaskKey *entry, GError **error) {
    *(const Yaml **)entry->member = entry->value;
    return yaml_expect(entry->value, YAML_LIST, entry->key, error);
}

static bool set_strategy(const TaskKey *entry, GError **error) {
    entry->task->strategies.default_spec = entry->value;
    return yaml_expect(entry->value, YAML_TEXT, entry->key, error);
}

static bool set_defaults(const TaskKey *entry, GError **error) {
    g_ptr_array_add(entry->task->strategies.defaults, (Yaml *)entry->value);
    return yaml_expect(entry->value, YAML_MAP, entry->key, error);
}

static bool set_judge(const TaskKey *entry, GError **error) {
    const char *name = NULL;
    if (!read_text(entry, &name, error))
        return false;
    g_autofree char *path = g_canonicalize_filename(name, entry->folder);
    learned_judge_free(entry->task->judge);
    return (entry->task->judge = learned_judge_read(path, error)) ||
           yaml_locate(entry->value, error);
}

static bool set_prompts(const TaskKey *entry, GError **error) {
    return prompts_read(entry->task, entry->value, error);
}

static bool set_graphs(const TaskKey *entry, GError **error) {
    return operation_graphs_read(entry->task, entry->value, entry->folder, error);
}

// Applied in this order, whatever the file's.
static const struct {
    const char *name;
    bool (*set)(const TaskKey *entry, GError **error);
    size_t offset; // of the entry's `member`
    double least, most;
} keys[] = {
    {"description", set_text, offsetof(Task, description)},
    {"extends", NULL},
    {"input", set_input},
    {"optional", set_names, offsetof(Task, input.optional)},
    {"label", set_text, offsetof(Task, input.label)},
    {"answer", set_answer},
    {"format", set_text, offsetof(Task, answer.format)},
    {"rules", set_rules, offsetof(Task, checks.rules_command)},
    {"fixed", set_fixed},
    {"sandbox", set_sandbox},
    {"check", set_command, offsetof(Task, checks.command)},
    {"check_timeout", set_number, offsetof(Task, checks.timeout), 0.01, 86400},
    {"check_jobs", set_check_jobs},
    {"check_exit", set_check_exit},
    {"goal", set_goal},
    {"grade", set_command, offsetof(Task, checks.grade_command)},
    {"ratings", set_ratings, offsetof(Task, scoring.ratings)},
    {"strategy", set_strategy},
    {"defaults", set_defaults},
    {"judge", set_judge},
    {"max_tokens", set_max_tokens, offsetof(Task, replies.max_tokens)},
    {"tokens_per_input_byte", set_number, offsetof(Task, replies.tokens_per_byte), 0, 100},
    {"temperature", set_number, offsetof(Task, replies.temperature), 0, 2},
    {"examples", set_list, offsetof(Task, prompts.examples)},
    {"traces", set_list, offsetof(Task, prompts.traces)},
    {"prompts", set_prompts},
    {"graphs", set_graphs},
};

bool task_apply_keys(Task *task, const Yaml *root, const char *folder, GError **error) {
    const char *names[G_N_ELEMENTS(keys) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        names[i] = keys[i].name;
    if (!yaml_check_keys(root, "key", names, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        TaskKey entry = {task,
                         keys[i].name,
                         yaml_get(root, keys[i].name),
                         folder,
                         (char *)task + keys[i].offset,
                         keys[i].least,
                         keys[i].most};
        if (entry.value && keys[i].set && !keys[i].set(&entry, error))
            return false;
    }
    if (task->rules->fields > g_strv_length(task->input.required))
        return yaml_fail(root, error, "the rules %s need %u fields in input", task->rules->name,
                         task->rules->fields);
    if (task->kind->needed_field && !task_find_field(task, task->kind->needed_field))
        return yaml_fail(root, error, "the rules %s need a field '%s' in input", task->kind->name,
                         task->kind->needed_field);
    return (task_withdraw_fixed(task, error) || yaml_locate(root, error)) &&
           prompts_check_use(task, yaml_get(root, "prompts"), error);
}

// Plain words need no shell, and a missing program is then found before any call.
bool task_set_check_line(Task *task, const char *line, GError **error) {
    PATTERN(
        plain,
        "^(?!\\s*(?:\\w+=|(?:exit|exec|cd|source|\\.|eval|command|export|set|ulimit)(?:\\s|$)))[\\w \\t./:,@%+=-]+$");
    if (text_is_blank(line) || !g_utf8_validate(line, -1, NULL))
        return fail(error, ERROR_USAGE, "--check needs a command, such as \"python3 check.py\"");
    TaskCommand *check = &task->checks.command;
    g_clear_pointer(&check->argv, g_strfreev);
    if (!pattern_matches(&plain, line) || !g_shell_parse_argv(line, NULL, &check->argv, NULL))
        check->argv = g_strdupv((char *[]){"sh", "-c", (char *)line, NULL});
    g_free(check->folder);
    check->folder = g_get_current_dir();
    check->any_exit_fails = true;
    return true;
}
