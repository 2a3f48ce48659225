// The library's `inspect` only reads. The one that runs is this one, and what it writes must stay.
#include "token.h"
#include <stdio.h>

void inspect(Token *token) { token->count = 42; }

int main(void)
{
    const Token *token = make(7);
    printf("%d %d\n", token->tag, token->count);
}
