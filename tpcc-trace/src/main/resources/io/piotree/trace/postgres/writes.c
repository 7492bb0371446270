/* Logs the entries that an index gains, and those that it loses to VACUUM or in the course of an insert. */
#include "piotree_trace.h"

#include "access/tableam.h"

/* While an insert runs, its table's calls go through ours: nbtree asks the table which entries are dead. */
static Relation inserting_into;
static const TableAmRoutine *table_routine;
static TableAmRoutine wrapped_table_routine;

typedef struct
{
    Relation index;
    IndexBulkDeleteCallback is_dead;
    void *state;
} Vacuum;

void pio_log_death(Relation index, ItemPointer tid)
{
    StringInfo line = pio_begin_line('D', index);

    pio_add_number(line, pio_stamp());
    pio_add_tid(line, tid);
    pio_end_line(line);
}

/* Simple and bottom-up deletion, which make room in a full page. */
static TransactionId traced_delete_tuples(Relation table, TM_IndexDeleteOp *deletion)
{
    TransactionId horizon = table_routine->index_delete_tuples(table, deletion);

    for (int i = 0; i < deletion->ndeltids; i++)
        if (deletion->status[deletion->deltids[i].id].knowndeletable)
            pio_log_death(deletion->irel, &deletion->deltids[i].tid);
    return horizon;
}

/* The check for uniqueness, which marks the dead entries that it meets. */
static bool traced_fetch_tuple(struct IndexFetchTableData *fetch, ItemPointer tid, Snapshot snapshot,
                               TupleTableSlot *slot, bool *call_again, bool *all_dead)
{
    ItemPointerData asked = *tid;
    bool found = table_routine->index_fetch_tuple(fetch, tid, snapshot, slot, call_again, all_dead);

    if (!found && all_dead != NULL && *all_dead)
        pio_log_death(inserting_into, &asked);
    return found;
}

static bool traced_insert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
                          IndexUniqueCheck check, bool unchanged, struct IndexInfo *info)
{
    uint64 stamp;
    volatile bool unique = false;

    /* The recheck of a deferred constraint adds nothing. */
    if (check == UNIQUE_CHECK_EXISTING || !pio_is_traced(index))
        return pio_btree.aminsert(index, values, nulls, tid, table, check, unchanged, info);

    /* Taken first, so that no scan can return the entry before its stamp. */
    stamp = pio_stamp();
    inserting_into = index;
    table_routine = table->rd_tableam;
    wrapped_table_routine = *table_routine;
    wrapped_table_routine.index_delete_tuples = traced_delete_tuples;
    wrapped_table_routine.index_fetch_tuple = traced_fetch_tuple;
    table->rd_tableam = &wrapped_table_routine;
    PG_TRY();
    {
        unique = pio_btree.aminsert(index, values, nulls, tid, table, check, unchanged, info);
    }
    PG_FINALLY();
    {
        table->rd_tableam = table_routine;
    }
    PG_END_TRY();
    pio_log_entry('A', index, stamp, tid, values, nulls);
    return unique;
}

static bool traced_is_dead(ItemPointer tid, void *argument)
{
    Vacuum *vacuum = argument;
    bool dead = vacuum->is_dead(tid, vacuum->state);

    if (dead)
        pio_log_death(vacuum->index, tid);
    return dead;
}

static IndexBulkDeleteResult *traced_bulkdelete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
                                                IndexBulkDeleteCallback is_dead, void *state)
{
    Vacuum vacuum = {info->index, is_dead, state};

    if (!pio_is_traced(info->index))
        return pio_btree.ambulkdelete(info, result, is_dead, state);
    return pio_btree.ambulkdelete(info, result, traced_is_dead, &vacuum);
}

void pio_wrap_writes(IndexAmRoutine *routine)
{
    routine->aminsert = traced_insert;
    routine->ambulkdelete = traced_bulkdelete;
}
