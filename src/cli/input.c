#include "cli/input.h"

#include "base/file.h"
#include "base/secrets/secrets.h"
#include "base/text_file.h"
#include "cli/terminal.h"

#include <string.h>
#include <unistd.h>

// Reads a file that the user has named, or with no path standard input. Where it has no text, that
// is reported. `run` may be NULL.
static bool read_named(TextFile *file, const char *path, const reckon_run *run) {
    g_autoptr(Secrets) secrets = secrets_new();
    if (path && secrets_is_env_file(path))
        secrets_add_file(secrets, path);
    g_autoptr(FILE) opened = path ? fopen(path, "rbe") : NULL;
    g_autoptr(GError) error = NULL;
    if (!input_file_read(file, path ? opened : stdin, path ? path : "standard input", secrets, run,
                         &error))
        print_error(0, "%s", error->message);
    else if (!file->text)
        print_error(0, "%s", file->error);
    return file->text != NULL;
}

static int set_input(reckon_run *run, const char *field, const char *text) {
    reckon_error *error = NULL;
    reckon_code code = reckon_run_set_input(run, field, text, &error);
    return print_failure(code, error);
}

// With no path, it is standard input.
static int add_file(reckon_run *run, const char *field, const char *path) {
    g_auto(TextFile) file = {0};
    if (!read_named(&file, path, run))
        return EXIT_USAGE;
    reckon_error *error = NULL;
    reckon_code code = run_add_text_file(run, field, path, &file, &error);
    return print_failure(code, error);
}

static bool read_in_folder(TextFile *file, const char *path, const Secrets *secrets,
                           const reckon_run *run, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        *file =
            (TextFile){.error = g_strdup_printf("%s is a broken link", path), .is_document = true};
        return true;
    }
    g_autoptr(FILE) opened = fopen(path, "rbe");
    return input_file_read(file, opened, path, secrets, run, error);
}

// Names what git ignores, as the user may have expected it to be read.
static void tell_of_withheld(const GPtrArray *withheld) {
    enum { MOST_NAMED = 5 };
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < withheld->len; i++)
        if (!secrets_is_env_file(withheld->pdata[i]) && count++ < MOST_NAMED)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   (char *)withheld->pdata[i]);
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %u more", count - MOST_NAMED);
    if (count)
        print_error(0, "left out, as git ignores them: %s. To have one read, name it with @",
                    names->str);
}

static int add_folder(reckon_run *run, const char *field, const char *folder) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) withheld = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = folder_list_files(folder, withheld, &error);
    if (!paths)
        return print_error(EXIT_USAGE, "%s", error->message);
    tell_of_withheld(withheld);
    g_autoptr(Secrets) secrets = secrets_new();
    secrets_add_folder(secrets, folder);
    for (guint i = 0; i < withheld->len; i++)
        secrets_add_file(secrets, withheld->pdata[i]);
    bool has_text = false;
    g_autofree char *first_error = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_auto(TextFile) file = {0};
        if (!read_in_folder(&file, path, secrets, run, &error))
            return print_error(EXIT_USAGE, "%s", error->message);
        reckon_error *failure = NULL;
        reckon_code code = run_add_text_file(run, field, path, &file, &failure);
        if (code)
            return print_failure(code, failure);
        has_text |= file.text != NULL;
        if (!first_error)
            first_error = g_steal_pointer(&file.error);
    }
    return has_text ? 0
                    : print_error(EXIT_USAGE, "the folder %s holds no text file%s%s", folder,
                                  first_error ? ": " : "", first_error ? first_error : "");
}

static const char *find_equals(const char *assignment) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        print_error(0, "--field takes NAME=TEXT or NAME=@FILE, not '%s'", assignment);
    return equals;
}

static int set_field(reckon_run *run, const char *assignment) {
    const char *equals = find_equals(assignment);
    if (!equals)
        return EXIT_USAGE;
    g_autofree char *name = g_strndup(assignment, (gsize)(equals - assignment));
    if (equals[1] != '@')
        return set_input(run, name, equals + 1);
    const char *path = equals + 2;
    if (strcmp(path, "-") == 0)
        return add_file(run, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? add_folder(run, name, path)
                                                 : add_file(run, name, path);
}

int gather_input(reckon_run *run, const char *word, const reckon_options *options) {
    const GPtrArray *fields = options_list(options, OPTION_FIELD);
    int code = 0;
    if (word ? strcmp(word, "-") == 0 : !fields) {
        if (isatty(STDIN_FILENO))
            print_error(0, "type the input, then Ctrl-D");
        code = add_file(run, NULL, NULL);
    } else if (word) {
        code = set_input(run, NULL, word);
    }
    for (guint i = 0; fields && i < fields->len && !code; i++)
        code = set_field(run, fields->pdata[i]);
    return code;
}

static int fix_field(reckon_task *task, const char *assignment) {
    const char *equals = find_equals(assignment);
    if (!equals)
        return EXIT_USAGE;
    g_autofree char *name = g_strndup(assignment, (gsize)(equals - assignment));
    g_auto(TextFile) file = {0};
    if (equals[1] == '@' && !read_named(&file, equals + 2, NULL))
        return EXIT_USAGE;
    if (file.error) // no row's result could say what the field lacks
        return print_error(EXIT_USAGE, "%s", file.error);
    g_autoptr(GError) error = NULL;
    return task_fix_field(task, name, file.text ? file.text : equals + 1, &error)
               ? 0
               : print_gerror(error);
}

int fix_shared_fields(reckon_task *task, const reckon_options *options) {
    const GPtrArray *fields = options_list(options, OPTION_SHARED_FIELD);
    int code = 0;
    for (guint i = 0; fields && i < fields->len && !code; i++)
        code = fix_field(task, fields->pdata[i]);
    return code;
}

reckon_code load_task(reckon_task **task, const Arguments *arguments, reckon_error **error) {
    const char *check = options_text(arguments->options, OPTION_CHECK);
    static const OptionId settings[] = {OPTION_QUESTION, OPTION_CHOICES, OPTION_SCHEMA};
    reckon_code code = reckon_task_load(task, arguments_word(arguments, 0), error);
    if (options_text(arguments->options, OPTION_CHOICES) &&
        options_text(arguments->options, OPTION_SCHEMA) && !code)
        return refuse_usage("give --choices or --schema, not both", error);
    for (size_t i = 0; i < G_N_ELEMENTS(settings) && !code; i++) {
        const char *value = options_text(arguments->options, settings[i]);
        if (value)
            code = reckon_task_set_option(*task, option_table[settings[i]].info.name, value, error);
    }
    return code || !check ? code : reckon_task_set_command(*task, check, error);
}
