#include "token.h"

__attribute__((noinline)) void inspect(Token *token)
{
    static volatile long seen;
    seen = token->start;
}

static Token last;

__attribute__((noinline)) static void take(const Token *token) { last = *token; }

const Token *make(int tag)
{
    Token token;
    token.start = 0;
    inspect(&token);
    token.tag = tag;
    take(&token);
    return &last;
}
