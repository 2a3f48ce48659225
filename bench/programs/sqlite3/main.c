/* Runs a script on a database in memory. A statement with parameters runs once for each round: ?1 counts the
 * rounds, ?2 is a random one of them and ?3 is a random text. */
#include "../support.h"
#include <sqlite3.h>

static void bind(sqlite3_stmt *statement, int round, int rounds, uint64_t *random)
{
    static const char syllables[] = "anbecodelifagehiinjokalomenoorpequrastitunvewa  ";
    char text[40];
    int size = 2 * (3 + random_below(random, 16));
    for (int at = 0; at < size; at += 2)
        memcpy(text + at, syllables + 2 * random_below(random, sizeof syllables / 2), 2);
    sqlite3_bind_int(statement, 1, round);
    sqlite3_bind_int(statement, 2, 1 + random_below(random, rounds));
    sqlite3_bind_text(statement, 3, text, size, SQLITE_TRANSIENT);
}

static void execute(sqlite3_stmt *statement)
{
    while (sqlite3_step(statement) == SQLITE_ROW) {
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            if (sqlite3_column_type(statement, column) == SQLITE_TEXT)
                add_text((const char *)sqlite3_column_text(statement, column));
            else
                add_number(sqlite3_column_int64(statement, column));
        }
    }
    CHECK(sqlite3_reset(statement) == SQLITE_OK);
}

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    uint64_t random = input.size;
    sqlite3 *database;
    CHECK(sqlite3_open(":memory:", &database) == SQLITE_OK);
    for (const char *sql = input.bytes; *sql;) {
        sqlite3_stmt *statement;
        CHECK(sqlite3_prepare_v2(database, sql, -1, &statement, &sql) == SQLITE_OK);
        if (!statement)
            continue;
        if (sqlite3_bind_parameter_count(statement) == 0) {
            execute(statement);
        } else {
            for (int round = 1; round <= input.rounds; round++) {
                bind(statement, round, input.rounds, &random);
                execute(statement);
            }
        }
        sqlite3_finalize(statement);
    }
    CHECK(sqlite3_close(database) == SQLITE_OK);
    return print_checksum();
}
