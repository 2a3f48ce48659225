// A store covers its neighbours only in an object that no other thread can write, and keeps what they hold.
#include "../test.h"
#include <pthread.h>
#include <setjmp.h>

typedef struct { unsigned char tag, flag; short line; int column; long start, end; } Token;

#define CALLED __attribute__((noinline)) static

static Token last;

CALLED void take(const Token *token) { last = *token; }

APART static void note_last(void) { note(last.tag), note(last.flag), note(last.line), note(last.column); }

CALLED void set_position(Token *token, int column) { token->line = 7, token->column = column; }

APART static void all_fields(int tag, int column) //@ expect: widened
{
    Token token;
    token.tag = tag, token.flag = tag > 2, token.line = tag * 3, token.column = column;
    take(&token);
}

APART static void after_a_callee(int tag) //@ expect: widened
{
    Token token;
    token.flag = 9;
    set_position(&token, -tag);
    token.tag = tag;
    take(&token);
}

APART static void in_each_round(int count) //@ expect: widened
{
    Token token = {1, 2, 3, 4};
    for (int round = 0; round < count; round++) {
        if (round & 1)
            token.flag = round;
        take(&token), note_last();
        token.tag = round;
    }
}

APART void of_a_stranger(Token *token, int tag) //@ never: widened
{
    token->tag = tag;
    take(token);
}

enum { ROUNDS = 2000000 };

static void *count_columns(void *token)
{
    for (int round = 0; round < ROUNDS; round++)
        ++*(volatile int *)&((Token *)token)->column;
    return NULL;
}

CALLED void set_tag(Token *token, int tag) { token->tag = tag, (void)hide(tag); } //@ never: widened

APART static void beside_a_thread(const Token *start) //@ never: widened
{
    Token token = *start;
    pthread_t thread;
    pthread_create(&thread, NULL, count_columns, &token);
    for (int round = 0; round < ROUNDS; round++)
        token.flag = round, set_tag(&token, round);
    pthread_join(thread, NULL);
    take(&token);
}

static jmp_buf again;

APART static void after_a_jump(int tag) //@ never: widened
{
    Token token;
    if (setjmp(again)) {
        token.tag = tag, token.flag = 1;
        take(&token);
        return;
    }
    *(volatile short *)&token.line = 5, *(volatile int *)&token.column = 6;
    longjmp(again, 1);
}

static void *builtin_again[5];

APART static void jump(void) { __builtin_longjmp(builtin_again, 1); }

APART static void after_a_builtin_jump(int tag) //@ never: widened
{
    Token token;
    if (__builtin_setjmp(builtin_again)) {
        token.tag = tag, token.flag = 1;
        take(&token);
        return;
    }
    *(volatile short *)&token.line = 5, *(volatile int *)&token.column = 6;
    hide(&jump)();
}

int main(void)
{
    static Token start = {1, 2, 3, 4};
    all_fields(hide(5), hide(-77)), note_last();
    after_a_callee(hide(200)), note_last();
    in_each_round(hide(5));
    of_a_stranger(&start, hide(3)), note_last();
    beside_a_thread(&start), note_last();
    after_a_jump(hide(8)), note_last();
    after_a_builtin_jump(hide(9)), note_last();
    show("neighbours");
}
