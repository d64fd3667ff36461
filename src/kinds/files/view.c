// Where a project is too large to show, a whole rewrite sees and changes only the parts that
// matter.
#include "base/text.h"
#include "kinds/files/survey.h"

#include <string.h>

void view_set_fields(json_t *fields, const Project *project, bool shows_files) {
    g_autofree char *shown = shows_files ? rewriting_show(project, "") : g_strdup("");
    g_autofree char *surroundings =
        shows_files ? rewriting_surroundings(project) : g_strdup(project->shown->str);
    g_autofree char *reminder = shows_files ? rewriting_reminder(project) : g_strdup("");
    json_object_set_new(fields, "parts", json_string(reminder));
    json_object_set_new(fields, "files", json_string(shown));
    json_object_set_new(fields, "surroundings", json_string(surroundings));
}

// A file's own marks stand, and else the part is kept within the lines that may change.
static void add_part(Project *view, const SuspectLine *suspect) {
    const Source *source = suspect->source;
    ProjectFile *file = NULL;
    for (guint i = 0; i < view->files->len; i++)
        if (g_str_equal(project_file(view, i)->name, source->file->name))
            file = &g_array_index(view->files, ProjectFile, i);
    file = file ? file : project_add_file(view, source->file->name, source->text);
    Range around = source_lines_around(source, suspect->line);
    for (guint i = 0; i < source->open->len && !line_is_mark(source->text); i++) {
        Range open = g_array_index(source->open, Range, i);
        Range part = {MAX(open.from, around.from), MIN(open.to, around.to)};
        if (part.from <= suspect->line && suspect->line < part.to &&
            part.to - part.from < source->count)
            g_array_append_val(file->parts, part);
    }
    ranges_merge(file->parts);
}

void view_set(Search *search, const char *diff, const SuspectLine *suspects, guint count) {
    const Project *project = search->task->state;
    Repair *repair = repair_of(search->problem);
    g_clear_pointer(&repair->view, project_free);
    g_free(repair->view_base);
    repair->view_base = g_strdup(diff);
    if (!count)
        return;
    repair->view = project_new(project->folder);
    g_string_assign(repair->view->shown, project->shown->str);
    for (guint i = 0; i < count; i++)
        add_part(repair->view, &suspects[i]);
    for (guint i = 0; i < project->files->len; i++)
        if (project_file(project, i)->is_new && !*diff)
            project_add_file(repair->view, project_file(project, i)->name, "");
}

// Files that were found in a folder are shown whole only if they are few and short. The context
// must hold the files twice, as the reply repeats them.
bool view_is_needless(const Search *search) {
    enum { MOST_FOUND_BYTES = 4000, OTHER_TOKENS = 800 };
    const Project *project = search->task->state;
    gsize found = 0;
    for (guint i = 0; i < project->files->len; i++)
        found += project_file(project, i)->is_named ? 0 : strlen(project_file(project, i)->text);
    if (found > MOST_FOUND_BYTES)
        return false;
    g_autofree char *shown = rewriting_show(project, "");
    guint context = search->spec.context;
    return !context || strlen(shown) <= MOST_FOUND_BYTES ||
           2 * tokens_estimate(shown, strlen(shown)) + OTHER_TOKENS <= context;
}

static void report_places(Search *search, const Project *shown) {
    json_t *places = json_array();
    for (guint i = 0; i < shown->files->len; i++) {
        const ProjectFile *file = project_file(shown, i);
        g_autoptr(GArray) ranges = project_open_lines(file, file->text);
        for (guint j = 0; j < ranges->len; j++) {
            Range lines = g_array_index(ranges, Range, j);
            json_array_append_new(places, json_pack("{sssIsI}", "file", file->name, "first",
                                                    (json_int_t)lines.from + 1, "last",
                                                    (json_int_t)MAX(lines.to, lines.from + 1)));
        }
    }
    json_object_set_new(search->report.details, "places", places);
}

// The best function, and the next ones while they are short and nearly as likely.
bool view_narrow(Search *search) {
    enum { MOST_LINES = 80, MOST_SUSPECTS = 12 };
    const double nearly = 0.7;
    const Repair *repair = repair_of(search->problem);
    if (!repair || repair->view)
        return false;
    const GArray *all = survey_suspects(search, survey_of(search, graph_root(search->graph)));
    const SuspectLine *suspects = (SuspectLine *)all->data;
    guint count = 0;
    for (gsize lines = 0; count < MIN(all->len, MOST_SUSPECTS); count++) {
        Range own = source_lines_around(suspects[count].source, suspects[count].line);
        bool is_shown = false;
        for (guint i = 0; i < count; i++)
            is_shown |= suspects[i].source == suspects[count].source &&
                        own.from <= suspects[i].line && suspects[i].line < own.to;
        lines += is_shown ? 0 : own.to - own.from;
        if (count && (lines > MOST_LINES || suspects[count].score < nearly * suspects[0].score))
            break;
    }
    view_set(search, "", suspects, count);
    if (repair->view)
        report_places(search, repair->view);
    return repair->view != NULL;
}

bool view_begin_search(Search *search) {
    if (!repair_of(search->problem))
        return true;
    view_set(search, "", NULL, 0);
    if (view_is_needless(search) || !view_narrow(search))
        report_places(search, search->task->state);
    return !search->stop;
}
