#include "task/answer_key.h"

#include "base/error.h"
#include "base/file.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/pattern.h"

static bool read_regex(AnswerReader *reader, const Yaml *map, GError **error) {
    const Yaml *source = yaml_get(map, "regex");
    if (!source || source->kind != YAML_TEXT)
        return yaml_fail(map, error, "regex needs a pattern, in quotes");
    g_autoptr(GError) fault = NULL;
    reader->type = ANSWER_REGEX;
    reader->regex = pattern_compile(source->text, G_REGEX_MULTILINE, &fault);
    return reader->regex || yaml_fail(source, error, "%s", fault->message);
}

// JSON, or YAML in a file that says so.
static json_t *load_schema(const char *path, GError **error) {
    g_autoptr(GString) text = file_read(path, LIMIT_TASK_FILE_BYTES, error);
    if (!text)
        return NULL;
    if (g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml")) {
        g_autoptr(YamlTree) tree = yaml_tree_parse(path, text->str, text->len, error);
        return !tree ? NULL : tree->root ? yaml_to_json(tree->root) : json_null();
    }
    json_error_t fault;
    g_autofree char *marked =
        json_mark_numbers(text->str + (g_str_has_prefix(text->str, "\ufeff") ? 3 : 0), true);
    json_t *json = json_loads(marked, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!json)
        fail(error, ERROR_USAGE, "%s:%d: not valid JSON: %s", path, fault.line, fault.text);
    return json;
}

bool task_read_answer_map(Task *task, const Yaml *map, const char *folder, GError **error) {
    if (!yaml_check_keys(map, "key", (const char *const[]){"regex", "schema", NULL}, error))
        return false;
    const Yaml *source = yaml_get(map, "schema");
    if (!source)
        return read_regex(&task->reader, map, error);
    if (map->keys->len > 1)
        return yaml_fail(map, error, "an answer has a regex or a schema, not both");
    g_autoptr(json_t) json = yaml_to_json(source);
    if (json_is_string(json)) {
        g_autofree char *path = g_canonicalize_filename(source->text, folder);
        json_decref(json);
        json = load_schema(path, error);
    }
    task->reader.type = ANSWER_JSON;
    task->schema = json ? schema_new(json, error) : NULL;
    return task->schema || yaml_locate(source, error);
}
