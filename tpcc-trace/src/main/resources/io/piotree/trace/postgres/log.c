/* The recording's shared state, and this backend's log. A log that cannot be written never fails a transaction. */
#include "piotree_trace.h"

#include <fcntl.h>
#include <unistd.h>

#include "access/xact.h"
#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"

#define FLUSH_AT (64 * 1024)

typedef struct
{
    pg_atomic_uint64 clock;
    pg_atomic_uint32 running; /* the number of the recording under way, or 0 */
    pg_atomic_uint32 failure; /* the errno of a write that failed, or 0 */

    /* These change only while none is running, under the lock that control.c takes. */
    uint32 latest;
    Oid database;
    char directory[MAXPGPATH - 32];
} Shared;

static Shared *shared;
static shmem_request_hook_type next_request;
static shmem_startup_hook_type next_startup;

/* Lines for the recording with this number. Those past whole_lines were cut short by an error. */
static uint32 joined;
static char path[MAXPGPATH];
static StringInfoData buffer;
static int whole_lines;

static bool append_to_log(const char *bytes, size_t length)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);

    if (file < 0)
        return false;
    while (length > 0)
    {
        ssize_t written = write(file, bytes, length);

        if (written < 0 && errno != EINTR)
        {
            int cause = errno;

            close(file);
            errno = cause;
            return false;
        }
        bytes += Max(written, 0);
        length -= Max(written, 0);
    }
    return close(file) == 0;
}

static void flush(void)
{
    if (whole_lines > 0 && !append_to_log(buffer.data, whole_lines) && joined == shared->latest &&
        pg_atomic_exchange_u32(&shared->failure, errno) == 0)
        ereport(WARNING, errmsg("piotree_trace has stopped recording: could not write \"%s\": %m", path));
    whole_lines = 0;
}

/* It runs before locks are released, so whoever waits for a writer then finds its lines in the file. */
static void flush_with_transaction(XactEvent event, void *unused)
{
    flush();
}

static void join(uint32 recording)
{
    flush();
    joined = recording;
    snprintf(path, sizeof path, "%s/%d.log", shared->directory, MyProcPid);
}

/* The number of the recording that this backend should write to, or 0. */
uint32 pio_recording(void)
{
    uint32 running = pg_atomic_read_u32(&shared->running);

    pg_read_barrier();
    if (running == 0 || shared->database != MyDatabaseId || pg_atomic_read_u32(&shared->failure) != 0)
        return 0;
    if (running != joined)
        join(running);
    return running;
}

uint64 pio_stamp(void)
{
    return pg_atomic_add_fetch_u64(&shared->clock, 1);
}

StringInfo pio_begin_line(char letter, Relation index)
{
    buffer.len = whole_lines;
    appendStringInfoChar(&buffer, letter);
    if (index != NULL)
        pio_add_number(&buffer, RelationGetRelid(index));
    return &buffer;
}

void pio_add_number(StringInfo line, uint64 number)
{
    appendStringInfo(line, "\t" UINT64_FORMAT, number);
}

void pio_add_tid(StringInfo line, ItemPointer tid)
{
    pio_add_number(line, (uint64) ItemPointerGetBlockNumber(tid) << 16 | ItemPointerGetOffsetNumber(tid));
}

void pio_end_line(StringInfo line)
{
    appendStringInfoChar(line, '\n');
    whole_lines = line->len;
    if (whole_lines >= FLUSH_AT)
        flush();
}

static void require_preload(void)
{
    if (shared == NULL)
        ereport(ERROR, errmsg("piotree_trace must be in shared_preload_libraries"),
                errhint("Add it there, and restart the server."));
}

static void require_no_failure(void)
{
    errno = pg_atomic_read_u32(&shared->failure);
    if (errno != 0)
        ereport(ERROR, errmsg("the recording is lost: could not write a log in \"%s\": %m", shared->directory));
}

/* A mark vouches for all that came before it. */
static void log_mark(char letter)
{
    StringInfo line;

    flush();
    require_no_failure();
    line = pio_begin_line(letter, NULL);
    pio_add_number(line, PIO_LOG_VERSION);
    pio_end_line(line);
    flush();
    require_no_failure();
}

/* Makes the directory, and lets this backend alone write there. */
void pio_prepare_recording(const char *directory)
{
    require_preload();
    if (pg_atomic_read_u32(&shared->running) != 0)
        ereport(ERROR, errmsg("a recording into \"%s\" is under way", shared->directory));
    if (!is_absolute_path(directory) || strlen(directory) >= sizeof shared->directory)
        ereport(ERROR, errmsg("the directory must be an absolute path of under %zu bytes", sizeof shared->directory));
    if (MakePGDirectory(directory) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not create directory \"%s\": %m", directory),
                errhint("Each recording needs a new directory, in a place where the server may write."));
    strcpy(shared->directory, directory);
    shared->database = MyDatabaseId;
    pg_atomic_write_u32(&shared->failure, 0);
    join(++shared->latest);
}

void pio_begin_recording(void)
{
    log_mark('B');
    pg_atomic_exchange_u32(&shared->running, shared->latest);
}

void pio_require_recording(void)
{
    require_preload();
    if (pg_atomic_read_u32(&shared->running) == 0 || shared->database != MyDatabaseId)
        ereport(ERROR, errmsg("this database is not being recorded"));
}

void pio_end_recording(void)
{
    join(pg_atomic_exchange_u32(&shared->running, 0));
    log_mark('E');
}

static void request_memory(void)
{
    if (next_request)
        next_request();
    RequestAddinShmemSpace(sizeof(Shared));
}

static void attach_memory(void)
{
    bool found;

    if (next_startup)
        next_startup();
    LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
    shared = ShmemInitStruct("piotree_trace", sizeof(Shared), &found);
    if (!found)
    {
        memset(shared, 0, sizeof(Shared));
        pg_atomic_init_u64(&shared->clock, 0);
        pg_atomic_init_u32(&shared->running, 0);
        pg_atomic_init_u32(&shared->failure, 0);
    }
    LWLockRelease(AddinShmemInitLock);
}

void pio_install_log(void)
{
    MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

    initStringInfo(&buffer);
    MemoryContextSwitchTo(caller);
    next_request = shmem_request_hook;
    shmem_request_hook = request_memory;
    next_startup = shmem_startup_hook;
    shmem_startup_hook = attach_memory;
    RegisterXactCallback(flush_with_transaction, NULL);
}
