/* The module's entry points: loading it, and the SQL functions that start and stop a recording. */
#include "piotree_trace.h"

#include "access/relation.h"
#include "access/relscan.h"
#include "catalog/pg_am.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(piotree_trace_start);
PG_FUNCTION_INFO_V1(piotree_trace_stop);
PGDLLEXPORT void _PG_init(void);

void _PG_init(void)
{
    if (!process_shared_preload_libraries_in_progress)
        return;
    pio_install_log();
    pio_install_hooks();
}

/* One session at a time, in any database, until its transaction ends. */
static void take_control(void)
{
    if (!superuser())
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE), errmsg("only a superuser may record a trace"));
    LockSharedObject(AccessMethodRelationId, BTREE_AM_OID, 0, ExclusiveLock);
}

static bool is_table(char kind)
{
    return kind == RELKIND_RELATION || kind == RELKIND_PARTITIONED_TABLE || kind == RELKIND_MATVIEW;
}

/* Waits for the transactions that are writing, and holds off new ones until ours ends. */
static List *pause_writers(void)
{
    List *tables = pio_users_relations(is_table);
    ListCell *each;

    foreach (each, tables)
        LockRelationOid(lfirst_oid(each), ShareLock);
    return tables;
}

/* From the index and not its table: after a HOT update, a row's ctid is not the TID that the index holds. */
static void copy_entries(Relation table, Relation index)
{
    IndexScanDesc scan = btbeginscan(index, 0, 0);
    Datum values[INDEX_MAX_KEYS];
    bool nulls[INDEX_MAX_KEYS];

    pio_end_line(pio_begin_line('C', index));
    scan->heapRelation = table;
    scan->xs_snapshot = GetActiveSnapshot();
    scan->xs_want_itup = true;
    scan->parallel_scan = NULL;
    btrescan(scan, NULL, 0, NULL, 0);
    while (btgettuple(scan, ForwardScanDirection))
    {
        CHECK_FOR_INTERRUPTS();
        index_deform_tuple(scan->xs_itup, scan->xs_itupdesc, values, nulls);
        pio_log_entry('L', index, 0, &scan->xs_heaptid, values, nulls);
    }
    btendscan(scan);
    IndexScanEnd(scan);
}

static void copy_indexes(Oid table_oid)
{
    Relation table = try_relation_open(table_oid, NoLock);
    List *indexes;
    ListCell *each;

    if (table == NULL)
        return;
    indexes = table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ? NIL : RelationGetIndexList(table);
    foreach (each, indexes)
    {
        Relation index = index_open(lfirst_oid(each), AccessShareLock);

        if (pio_describe(index))
            copy_entries(table, index);
        index_close(index, AccessShareLock);
    }
    relation_close(table, NoLock);
}

Datum piotree_trace_start(PG_FUNCTION_ARGS)
{
    List *tables;
    ListCell *each;

    take_control();
    if (PG_NARGS() != 1 || PG_ARGISNULL(0))
        ereport(ERROR, errmsg("piotree_trace_start takes one argument, a directory"));
    if (GetDatabaseEncoding() != PG_UTF8)
        ereport(ERROR, errmsg("only a database whose encoding is UTF8 can be recorded"));
    PreventCommandDuringRecovery("piotree_trace_start");
    tables = pause_writers();
    pio_prepare_recording(text_to_cstring(PG_GETARG_TEXT_PP(0)));
    foreach (each, tables)
        copy_indexes(lfirst_oid(each));
    pio_begin_recording();
    PG_RETURN_VOID();
}

Datum piotree_trace_stop(PG_FUNCTION_ARGS)
{
    take_control();
    pio_require_recording();
    pause_writers();
    pio_end_recording();
    PG_RETURN_VOID();
}
