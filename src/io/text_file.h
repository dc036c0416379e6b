// Text files, which one rank writes. A fault is a system failure that names the file.
#pragma once

#include "base/diagnostics.h"

#include <stdio.h>

typedef struct {
    Scope *scope;
    const char *path;
    FILE *stream;
} TextFile;

// `mode` is fopen's. The file is closed with the scope at the latest.
TextFile *text_open(Scope *scope, const char *path, const char *mode);
// Both fail if anything written so far was lost. The second puts it on the disk.
void text_flush(TextFile *file);
void text_sync(TextFile *file);

// A file that replaces `path` all at once, when it is published. That frees `file`.
TextFile *text_draft(Scope *scope, const char *path);
void text_publish(TextFile *file);

// The name under which any file is written until it is whole, and the sync and renaming that end
// that.
#define DRAFT_SUFFIX ".part"
const char *draft_name(Scope *scope, const char *path);
void publish_draft(Scope *scope, const char *path);
