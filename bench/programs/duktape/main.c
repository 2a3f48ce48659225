/* Compiles and runs a script, which gets the number of the round. */
#include "../support.h"
#include <duktape.h>

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    for (int round = 0; round < input.rounds; round++) {
        duk_context *context = duk_create_heap_default();
        duk_push_int(context, round);
        duk_put_global_string(context, "round");
        if (duk_peval_string(context, input.bytes) != 0)
            return fprintf(stderr, "%s\n", duk_safe_to_string(context, -1));
        add_text(duk_to_string(context, -1));
        duk_destroy_heap(context);
    }
    return print_checksum();
}
