// Sizes past which input is refused. docs/limits.md lists them for users.
#pragma once

enum {
    LIMIT_INPUT_BYTES = 16 << 20,
    LIMIT_INPUT_VALUES = 1000000,     // of JSON
    LIMIT_DOCUMENT_BYTES = 256 << 20, // of a PDF, a Word document or a web page, as a file
    LIMIT_CONVERSION_SECONDS = 120,
    LIMIT_CONVERSION_MEMORY_MIB = 2 << 10, // of a program that reads a PDF
    LIMIT_CONVERSION_CACHE_BYTES = 256 << 20,
    LIMIT_FOLDER_FILES = 100000,
    LIMIT_FOLDER_BYTES = 1 << 30, // that is copied, or hashed
    LIMIT_REWRITTEN_BYTES = 1 << 20,
    LIMIT_SOURCE_BYTES = 64 << 20, // of the files that `improve` finds by itself
    LIMIT_DATA_BYTES = 1 << 30,
    LIMIT_ROW_BYTES = 64 << 20,
    LIMIT_COLUMNS = 100000,
    LIMIT_WORKBOOK_BYTES = 512 << 20, // of its files unpacked, and again of its cells
    LIMIT_WORKBOOK_FILES = 10000,
    LIMIT_TRIALS = 10000000,
    LIMIT_CHOICES = 1000,
    LIMIT_CHOICE_BYTES = 500,
    LIMIT_TASK_FILE_BYTES = 1 << 20,
    LIMIT_YAML_DEPTH = 32,
    LIMIT_YAML_NODES = 100000,  // with aliases expanded
    LIMIT_YAML_BYTES = 8 << 20, // of text, with aliases expanded
    LIMIT_REQUEST_BYTES = 16 << 20,
    LIMIT_REQUEST_MESSAGES = 1000,
    LIMIT_TOOLS = 1024,
    LIMIT_REQUEST_SEARCHES = 16,
    LIMIT_REQUEST_VALUES = 100000,
    LIMIT_REPLY_BYTES = 16 << 20,
    LIMIT_REPLY_TOKENS = 1000000,
    LIMIT_PLAN_DEPTH = 8,
    LIMIT_REPEATS = 1000,
    LIMIT_PARTS = 100000,
    LIMIT_TRACE_LINES = 10000,
    LIMIT_MOVES = 100000,      // that rules list for one state
    LIMIT_PUZZLE_BYTES = 4000, // of a problem that is translated into constraints
    LIMIT_PUZZLE_SENTENCES = 60,
    LIMIT_THOUGHTS = 1000000,
    LIMIT_CHECK_JOBS = 1024,
    LIMIT_CHECK_OUTPUT_BYTES = 64 << 10,
    LIMIT_SANDBOX_MEMORY_BYTES = 1 << 30,
    LIMIT_SANDBOX_THREADS = 128,
    LIMIT_SANDBOX_FILE_BYTES = 64 << 20,
    LIMIT_SANDBOX_SCRATCH_BYTES = 256 << 20,
    LIMIT_BUILD_MEMORY_MIB = 4 << 10, // these four are for a check that runs in a copy of a project
    LIMIT_BUILD_THREADS = 1024,
    LIMIT_BUILD_FILE_MIB = 1 << 10,
    LIMIT_BUILD_SCRATCH_MIB = 8 << 10,
    LIMIT_SQL_HEAP_BYTES = 256 << 20,
    LIMIT_SQL_VALUE_BYTES = 1 << 20,
    LIMIT_SQL_RESULT_BYTES = 64 << 20,
    LIMIT_SQL_COLUMNS = 250,
    LIMIT_SQL_IMPORT_BYTES = 1 << 30,   // of spreadsheets, as files and as tables
    LIMIT_SQL_SEARCHED_CELLS = 1000000, // for values that resemble a question
    LIMIT_SCHEMA_DEPTH = 200,
    LIMIT_SCHEMA_STEPS = 10000000,
    LIMIT_EXPRESSION_BYTES = 1000,
    LIMIT_MATH_BYTES = 2000,
    LIMIT_MATH_DEPTH = 40,
    LIMIT_MATH_DIGITS = 10000, // of an exact value
    LIMIT_MATH_VALUES = 5000,  // on the way to one
};

// The settings of a chat client that go on to the model's service. No other member does, as a
// service may take one for a path, a template or another model.

#define CHAT_SETTINGS                                                                    \
    "top_p top_k min_p typical_p frequency_penalty presence_penalty repetition_penalty " \
    "repeat_penalty logit_bias stop seed reasoning_effort thinking verbosity "           \
    "parallel_tool_calls user"
