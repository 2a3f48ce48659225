// Words are compared with literals through std::string::compare(). Its body is
// an extern template in libstdc++, so each test is a library call that runs
// strlen() and memcmp() on a literal the compiler already knows.
#include <cstdint>
#include <cstdio>
#include <string>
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

static int keyword_number(const std::string &word)
{
    if (word == "if")
        return 1;
    if (word == "else")
        return 2;
    if (word == "while")
        return 3;
    if (word == "return")
        return 4;
    if (word == "struct")
        return 5;
    return 0;
}

int main()
{
    const char *vocabulary[] = {"if", "count", "else", "position", "while", "buffer", "return", "length", "struct"};
    int count = hidden(400), rounds = hidden(8700);
    std::vector<std::string> words;
    for (int i = 0; i < count; i++)
        words.push_back(vocabulary[rng() % 9]);
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++)
        for (const std::string &word : words)
            sum = sum * 31 + keyword_number(word);
    std::printf("%llu\n", (unsigned long long)sum);
}
