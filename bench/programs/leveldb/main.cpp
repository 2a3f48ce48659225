// Stores the lines of a file under random keys, then reads, scans, deletes and compacts them. The files are in memory.
#include "../support.h"
#include <helpers/memenv/memenv.h>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>
#include <leveldb/write_batch.h>
#include <memory>

static uint64_t seed;

static std::string random_key()
{
    return "user/" + std::to_string(100000 + random_below(&seed, 40000));
}

static void load(leveldb::DB &db, const Input &input)
{
    leveldb::WriteBatch batch;
    for (const char *line = input.bytes, *end; (end = strchr(line, '\n')); line = end + 1) {
        batch.Put(random_key(), leveldb::Slice(line, end - line));
        if (random_below(&seed, 8) == 0) {
            batch.Delete(random_key());
            CHECK(db.Write({}, &batch).ok());
            batch.Clear();
        }
    }
}

static void query(leveldb::DB &db)
{
    std::string value;
    for (int lookup = 0; lookup < 8000; lookup++)
        add_number(db.Get({}, random_key(), &value).ok() ? value.size() : 0);
    std::unique_ptr<leveldb::Iterator> cursor(db.NewIterator({}));
    for (int scan = 0; scan < 500; scan++) {
        cursor->Seek(random_key());
        for (int step = 0; step < 30 && cursor->Valid(); step++, cursor->Next())
            add_number(cursor->key().size() + cursor->value().size());
    }
}

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    std::unique_ptr<leveldb::Env> files(leveldb::NewMemEnv(leveldb::Env::Default()));
    std::unique_ptr<const leveldb::FilterPolicy> filter(leveldb::NewBloomFilterPolicy(10));
    leveldb::Options options;
    options.env = files.get();
    options.filter_policy = filter.get();
    options.create_if_missing = true;
    leveldb::DB *opened;
    CHECK(leveldb::DB::Open(options, "/db", &opened).ok());
    std::unique_ptr<leveldb::DB> db(opened);
    for (int round = 0; round < input.rounds; round++) {
        load(*db, input);
        query(*db);
        // Compacting before the write buffer fills makes the work independent of how threads are scheduled.
        db->CompactRange(nullptr, nullptr);
        query(*db);
    }
    return print_checksum();
}
