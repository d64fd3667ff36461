// The files that `reckon improve` may rewrite. An answer is a diff against them as they were when
// the task was made.
#pragma once

#include "base/json.h"
#include "read/documents/tables.h"

typedef struct {
    char *name; // relative to the folder, by way of no link
    char *text;
    GArray *parts; // Range: the lines from 0 that may change, in order; empty if none were named
    bool is_named; // by the user, and not found in a folder
    bool is_new;   // it does not exist, and its text is empty
} ProjectFile;

typedef struct {
    char *folder;   // a real path
    GArray *files;  // ProjectFile
    GString *shown; // the files that the model may read and not change, as a prompt has them
} Project;

// Each of `paths` is relative to the folder, or else to the current one. It is a file, a folder,
// FILE:NAME or FILE:FIRST-LAST, and none stands for the whole folder. What `command` needs for its
// check is not taken from a folder. It first settles a write to the folder that was cut short.
Project *project_open(const char *folder, const char *const *paths, const char *command,
                      GError **error);
// With no file, and then with one more.
Project *project_new(const char *folder);
ProjectFile *project_add_file(Project *project, const char *name, const char *text);
// Adds a file, or the source in a folder, to those that are only shown.
bool project_show(Project *project, const char *given, GError **error);
void project_free(Project *project);
const ProjectFile *project_file(const Project *project, guint index);

// The file's text under the diff.
char *project_text(const ProjectFile *file, const char *diff);
// The same by name, for the files that the diff changes, and for those that were named and exist.
json_t *project_texts(const Project *project, const char *diff);
// One diff for `first` and then `second`, which is against the texts that `first` gives.
char *project_join_diffs(const Project *project, const char *first, const char *second);

// A GArray of Range: the lines of `text`, which the file has or was given, that may change.
GArray *project_open_lines(const ProjectFile *file, const char *text);
// Sorts them, and joins those that touch.
void ranges_merge(GArray *ranges);

// Finishes a write to the folder that was committed, or undoes one that was not.
bool project_recover(const char *path, GError **error);
// Replaces the user's files, unless one of them is no longer as it was.
bool project_write(const Project *project, const char *diff, GError **error);

// Regions are the parts of a file that lie between lines with RECKON-BEGIN and RECKON-END, or else
// with EVOLVE-BLOCK-START and EVOLVE-BLOCK-END.
// A GArray of Range, of whole lines; empty for a text with no marks. The error starts with the
// number of a line whose mark has no partner.
GArray *regions_find(const char *text, GError **error);

// Its regions, or all of it. With `is_marked` false, any marks are the model's own text.
GArray *regions_or_all(const char *text, bool is_marked);

bool line_is_mark(const char *line);

// The rest, in rewriting.c, shows the files to the model and reads what it writes back.
// A model sees and writes whole lines with Unix ends, and no byte order mark.
char *rewriting_plain(const char *text);
// Undoes that for a new text, in the way of the old.
char *rewriting_in_style_of(const char *new, const char *old);
// The files under that diff, each with its name and in a fence. Of a file with regions, those.
char *rewriting_show(const Project *project, const char *diff);
// The files that are only shown, and what stands round the regions; or an empty text.
char *rewriting_surroundings(const Project *project);

// Names the regions by their first lines. Without it, a small model copies out the surroundings.
char *rewriting_reminder(const Project *project);

// What a reply's blocks make of one file, in file_rewrite.c.
// The new text, or NULL with the reason that the reply is unreadable. Both texts, and that of each
// FileBlock in `blocks`, are whole lines with Unix ends. Of a file that `is_marked`, only the
// regions change.
char *file_rewrite(const char *name, const char *text, bool is_marked, const GPtrArray *blocks,
                   const char *instruction, GError **error);

typedef struct {
    char *diff;   // against the project's files; NULL if the reply is unreadable
    char *remark; // why it is, or else what of it was ignored; may be NULL
} Rewrite;

// What the reply leaves alone stays as it is under the diff `base`. The instruction says which
// definitions may go.
Rewrite rewriting_read(const Project *project, const char *instruction, const char *base,
                       const char *reply);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)
