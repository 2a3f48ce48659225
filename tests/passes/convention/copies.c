// A struct is borrowed only if the callee leaves its copy alone, and the original stays the same during the call.
#include "../test.h"

typedef struct { long values[6]; } Query;

static Query shared;

__attribute__((noinline)) static long only_reads(Query query, int at) //@ expect: borrowed
{
    return query.values[at] * 3 + query.values[5 - at];
}

__attribute__((noinline)) static long writes_its_copy(Query query, int at) //@ never: borrowed
{
    query.values[at] += 7;
    return query.values[at] * 3 + query.values[at / 2];
}

__attribute__((noinline)) static long writes_the_original(Query query, int at) //@ never: borrowed
{
    shared.values[at] += 7;
    return query.values[at] * 3 + query.values[5 - at];
}

int main(void)
{
    for (int at = 0; at < hide(6); at++)
        shared.values[at] = at * 11;
    for (int at = 0; at < hide(6); at++) {
        note(only_reads(*hide(&shared), at));
        note(writes_its_copy(*hide(&shared), at));
        note(writes_the_original(*hide(&shared), at));
        note_bytes(&shared, sizeof shared);
    }
    show("copies");
}
