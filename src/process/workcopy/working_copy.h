// Copies of a user's folder, for checks to run in. It is true that:
// - the folder is read once, into a snapshot, and is never written;
// - no file is shared with the folder or between copies, other than by a reflink;
// - a copy is used again, but only once all that a check did to it is undone, but for what a
//   build of the unchanged files left there.
#pragma once

#include "base/json.h"
#include "process/workcopy/listing.h"

typedef struct Snapshot Snapshot;
typedef struct WorkingCopy WorkingCopy;

// `folder` is a real path. For `store`, see listing_new.
Snapshot *snapshot_new(const char *folder, const char *store, GError **error);
// Removes it and every copy, all of which must have been given back.
void snapshot_free(Snapshot *snapshot);
const char *snapshot_folder(const Snapshot *snapshot); // the user's
const GArray *snapshot_listing(const Snapshot *snapshot);
const char *snapshot_digest(const Snapshot *snapshot);

// `edits` has the new text of some files, by their paths. It may be NULL.
bool snapshot_is_changed_by(const Snapshot *snapshot, const json_t *edits);

// Any thread may take one.
WorkingCopy *working_copy_take(Snapshot *snapshot);
void working_copy_give_back(WorkingCopy *copy);

// Before each run. With edits that change something, the copy also gets its kept build.
bool working_copy_prepare(WorkingCopy *copy, const json_t *edits, GError **error);

// After a run of `argv` on unchanged files. Only the first command that was run so counts, and what
// it built is kept only if it `has_ended` by itself.
void working_copy_keep_build(WorkingCopy *copy, char *const *argv, bool has_ended);
// That command, if it compiles and has not yet run in this copy; else NULL. Borrowed.
char **working_copy_wanted_build(const WorkingCopy *copy);

// After a run on changed files: whether the command never opened one of them, and so may have
// tested what was built before. If so, the next run with those edits builds everything.
bool working_copy_needs_full_build(WorkingCopy *copy);

typedef struct {
    char *root;   // holds the next two, and nothing else
    char *work;   // the copy of the folder
    char *home;   // empty, but for a kept cache
    gint64 bytes; // at most, that it takes on the disk at first
} CopyPlaces;
const CopyPlaces *working_copy_places(const WorkingCopy *copy);

// A file that is no longer as it was given, other than those edited and those ignored; or NULL.
const char *working_copy_changed_file(const WorkingCopy *copy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)
