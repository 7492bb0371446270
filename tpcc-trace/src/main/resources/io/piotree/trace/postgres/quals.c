/* Writes a scan's keys as the quals of an S line. Making bounds of them is left to the reader of the log. */
#include "piotree_trace.h"

#define NOT_NULL_STRATEGY 6

/* With this much, the line stays within what the reader takes. */
#define MAX_QUALS (16 * 1024)

static void append_unknown(StringInfo out)
{
    appendStringInfoString(out, "\t?");
}

static void append_qual(StringInfo out, int column, int strategy, int count, Oid *types, Datum *values, bool *nulls)
{
    int start = out->len;

    appendStringInfo(out, "\t%d %d ", column, strategy);
    if (!pio_append_row(out, count, types, values, nulls) || out->len > MAX_QUALS)
    {
        out->len = start;
        append_unknown(out);
    }
}

static Oid argument_type(Relation index, ScanKey key)
{
    return OidIsValid(key->sk_subtype) ? key->sk_subtype : index->rd_opcintype[key->sk_attno - 1];
}

/* nbtree turns round the keys of a DESC column, in place, and marks them. */
static int strategy_of(ScanKey key)
{
    return key->sk_flags & SK_BT_DESC ? BTCommuteStrategyNumber(key->sk_strategy) : key->sk_strategy;
}

/* A comparison such as (a, b) > (1, 2), as far as its columns are neighbours in the index. */
static void append_row_comparison(StringInfo out, Relation index, ScanKey header)
{
    ScanKey member = (ScanKey) DatumGetPointer(header->sk_argument);
    int strategy = strategy_of(header);
    Oid types[INDEX_MAX_KEYS];
    Datum values[INDEX_MAX_KEYS];
    bool nulls[INDEX_MAX_KEYS] = {false};
    int count = 0;
    bool whole = false;

    for (; !whole && member->sk_attno == header->sk_attno + count && !(member->sk_flags & SK_ISNULL); member++)
    {
        types[count] = argument_type(index, member);
        values[count++] = member->sk_argument;
        whole = member->sk_flags & SK_ROW_END;
    }
    if (!whole)
    {
        append_unknown(out);
        strategy = strategy < BTEqualStrategyNumber ? BTLessEqualStrategyNumber : BTGreaterEqualStrategyNumber;
    }
    if (count > 0)
        append_qual(out, header->sk_attno, strategy, count, types, values, nulls);
}

/*
 * Returns false if a key is compared with NULL, since nbtree then reads nothing. IN lists are left out, and
 * listed_columns becomes the last column that has one, or 0.
 */
bool pio_append_quals(StringInfo out, Relation index, ScanKey keys, int count, int *listed_columns)
{
    *listed_columns = 0;
    for (ScanKey key = keys; key < keys + count; key++)
    {
        Oid type = argument_type(index, key);
        bool null = key->sk_flags & SK_ISNULL;
        int strategy = key->sk_flags & SK_SEARCHNULL      ? BTEqualStrategyNumber
                       : key->sk_flags & SK_SEARCHNOTNULL ? NOT_NULL_STRATEGY
                                                          : strategy_of(key);

        if (null && !(key->sk_flags & (SK_SEARCHNULL | SK_SEARCHNOTNULL)))
            return false;
        if (key->sk_flags & SK_ROW_HEADER)
            append_row_comparison(out, index, key);
        else if (!(key->sk_flags & SK_SEARCHARRAY))
            append_qual(out, key->sk_attno, strategy, 1, &type, &key->sk_argument, &null);
        else if (strategy == BTEqualStrategyNumber)
            *listed_columns = Max(*listed_columns, key->sk_attno);
        else
            append_unknown(out);
    }
    return true;
}

/* Quals that the first columns equal those of the entry just returned. */
void pio_append_leading_columns(StringInfo out, IndexScanDesc scan, int columns)
{
    Oid *types = scan->indexRelation->rd_opcintype;

    for (int column = 1; column <= columns; column++)
    {
        bool null;
        Datum value = index_getattr(scan->xs_itup, column, scan->xs_itupdesc, &null);

        append_qual(out, column, BTEqualStrategyNumber, 1, &types[column - 1], &value, &null);
    }
}
