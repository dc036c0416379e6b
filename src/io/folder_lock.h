// Keeps a second job out of a folder, without the file locks that Lustre and NFS may refuse.
//
// A job makes an empty file there, whose name tells its machine and process, and then looks for
// others: of two jobs that race, at least one sees the other. A thread touches the file every few
// seconds. The job behind a file is dead if its process is gone from this machine or, for another
// machine's, if the file stays untouched; no two clocks are compared.
#pragma once

#include "base/diagnostics.h"

typedef struct FolderLock FolderLock;

// For one rank to call. A living job in the folder is bad input. The scope releases the lock.
FolderLock *lock_folder(Scope *scope, const char *folder);

// Fails if this job stood still for so long that another took it for dead.
void lock_confirm(const FolderLock *lock);
