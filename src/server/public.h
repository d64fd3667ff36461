// The public header, with clean-up for its handles. The front ends see nothing else of the library.
#pragma once

#include "reckon.h"

#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_error, reckon_error_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_options, reckon_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_engine, reckon_engine_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_task, reckon_task_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_run, reckon_run_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_eval, reckon_eval_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_store, reckon_store_free)
