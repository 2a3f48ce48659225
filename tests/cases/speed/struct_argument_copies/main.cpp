// A recursive search takes its query by value, so each call copies the whole
// struct onto the stack. No call changes it.
#include <cstdint>
#include <cstdio>
#include <vector>

static long hidden(long value)
{
    volatile long copy = value;
    return copy;
}

static std::uint32_t rng()
{
    static std::uint32_t state = 2463534242u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

struct Query {
    long low, high;
    long limit, offset, deadline, user, session, flags;
    long weights[4];
};

struct Node {
    long key;
    const Node *left, *right;
};

static const Node *build(std::vector<Node> &nodes, long first, long last)
{
    if (first == last)
        return nullptr;
    long middle = (first + last) / 2;
    nodes[middle] = {middle * 3, build(nodes, first, middle), build(nodes, middle + 1, last)};
    return &nodes[middle];
}

static long score_range(const Node *node, Query query)
{
    long score = node->key >= query.low && node->key <= query.high ? query.weights[node->key & 3] : 0;
    if (node->left && query.low < node->key)
        score += score_range(node->left, query);
    if (node->right && query.high > node->key)
        score += score_range(node->right, query);
    return score;
}

int main()
{
    std::vector<Node> nodes(hidden(1023));
    const Node *root = build(nodes, 0, nodes.size());
    std::uint64_t sum = 0;
    for (int r = 0, rounds = hidden(35000); r < rounds; r++) {
        Query query{};
        query.low = rng() % 500;
        query.high = query.low + 2000 + rng() % 500;
        query.session = r;
        for (long &weight : query.weights)
            weight = rng() % 10;
        sum = sum * 31 + score_range(root, query);
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
