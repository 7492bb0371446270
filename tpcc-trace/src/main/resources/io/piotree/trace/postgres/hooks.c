/*
 * Wraps the indexes that a statement may use, before it starts. They are held open until it ends: otherwise another
 * session's VACUUM or ANALYZE could drop one from the relation cache, and its inserts would go unseen.
 */
#include "piotree_trace.h"

#include "access/heapam.h"
#include "access/relation.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "executor/executor.h"
#include "lib/ilist.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"

/* It goes with the query's memory. After an error, the transaction closes the indexes. */
typedef struct
{
    dlist_node node;
    MemoryContextCallback unlink;
    QueryDesc *query;
    List *indexes;
} Held;

static dlist_head held_by_queries = DLIST_STATIC_INIT(held_by_queries);
static ExecutorStart_hook_type next_start;
static ExecutorEnd_hook_type next_end;
static ProcessUtility_hook_type next_utility;

/* The OIDs of the user's relations of the wanted kinds. */
List *pio_users_relations(bool (*wanted)(char kind))
{
    Relation catalog = table_open(RelationRelationId, AccessShareLock);
    TableScanDesc scan = table_beginscan_catalog(catalog, 0, NULL);
    List *found = NIL;
    HeapTuple tuple;

    while ((tuple = heap_getnext(scan, ForwardScanDirection)) != NULL)
    {
        Form_pg_class relation = (Form_pg_class) GETSTRUCT(tuple);

        if (wanted(relation->relkind) && pio_is_users(relation))
            found = lappend_oid(found, relation->oid);
    }
    table_endscan(scan);
    table_close(catalog, AccessShareLock);
    list_sort(found, list_oid_cmp);
    return found;
}

/* Rows written to a partitioned table may go to partitions that the plan does not name. */
static List *hold_indexes(List *held, Oid table_oid, bool written)
{
    Relation table = relation_open(table_oid, AccessShareLock);
    ListCell *each;

    if (table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
    {
        List *family = written ? find_all_inheritors(table_oid, AccessShareLock, NULL) : NIL;

        for_each_from(each, family, 1)
            held = hold_indexes(held, lfirst_oid(each), false);
    }
    else if (pio_is_users(table->rd_rel) && table->rd_rel->relhasindex)
    {
        List *indexes = RelationGetIndexList(table);

        foreach (each, indexes)
        {
            held = lappend(held, index_open(lfirst_oid(each), AccessShareLock));
            pio_wrap(llast(held));
        }
        list_free(indexes);
    }
    relation_close(table, NoLock);
    return held;
}

static void release_indexes(List *held)
{
    ListCell *each;

    foreach (each, held)
        index_close(lfirst(each), NoLock);
}

static void unlink_held(void *held)
{
    dlist_delete(&((Held *) held)->node);
}

static void hold_until_end(QueryDesc *query, List *indexes)
{
    MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
    Held *held = palloc0(sizeof(Held));

    held->query = query;
    held->indexes = list_copy(indexes);
    held->unlink.func = unlink_held;
    held->unlink.arg = held;
    MemoryContextRegisterResetCallback(CurrentMemoryContext, &held->unlink);
    dlist_push_head(&held_by_queries, &held->node);
    MemoryContextSwitchTo(caller);
    list_free(indexes);
}

static void start_query(QueryDesc *query, int flags)
{
    List *tables = pio_recording() != 0 ? query->plannedstmt->rtable : NIL;
    List *indexes = NIL;
    ListCell *each;

    foreach (each, tables)
    {
        RangeTblEntry *table = lfirst(each);

        if (table->rtekind == RTE_RELATION)
            indexes = hold_indexes(indexes, table->relid, table->rellockmode >= RowExclusiveLock);
    }
    (next_start ? next_start : standard_ExecutorStart)(query, flags);
    if (indexes != NIL)
        hold_until_end(query, indexes);
}

static void end_query(QueryDesc *query)
{
    dlist_iter each;

    dlist_foreach(each, &held_by_queries)
    {
        Held *held = dlist_container(Held, node, each.cur);

        if (held->query == query)
        {
            release_indexes(held->indexes);
            break;
        }
    }
    (next_end ? next_end : standard_ExecutorEnd)(query);
}

static bool is_index(char kind)
{
    return kind == RELKIND_INDEX;
}

/* VACUUM commits as it goes, so nothing can be held open for it. A removal that is missed does little harm. */
static void wrap_for_vacuum(void)
{
    List *indexes = pio_users_relations(is_index);
    ListCell *each;

    foreach (each, indexes)
    {
        Relation index;

        if (!ConditionalLockRelationOid(lfirst_oid(each), AccessShareLock))
            continue;
        if ((index = try_relation_open(lfirst_oid(each), NoLock)) != NULL)
        {
            pio_wrap(index);
            relation_close(index, NoLock);
        }
        UnlockRelationOid(lfirst_oid(each), AccessShareLock);
    }
}

static void run_utility(PlannedStmt *plan, const char *text, bool read_only, ProcessUtilityContext context,
                        ParamListInfo parameters, QueryEnvironment *environment, DestReceiver *destination,
                        QueryCompletion *completion)
{
    Node *statement = plan->utilityStmt;
    List *held = NIL;

    if (IsA(statement, CopyStmt) && ((CopyStmt *) statement)->is_from)
    {
        /* The lock comes first, since a recording may begin while this waits for it. */
        Oid table = RangeVarGetRelid(((CopyStmt *) statement)->relation, RowExclusiveLock, true);

        if (OidIsValid(table) && pio_recording() != 0)
            held = hold_indexes(NIL, table, true);
    }
    else if (IsA(statement, VacuumStmt) && pio_recording() != 0)
        wrap_for_vacuum();
    (next_utility ? next_utility : standard_ProcessUtility)(plan, text, read_only, context, parameters, environment,
                                                            destination, completion);
    release_indexes(held);
}

void pio_install_hooks(void)
{
    next_start = ExecutorStart_hook;
    ExecutorStart_hook = start_query;
    next_end = ExecutorEnd_hook;
    ExecutorEnd_hook = end_query;
    next_utility = ProcessUtility_hook;
    ProcessUtility_hook = run_utility;
}
