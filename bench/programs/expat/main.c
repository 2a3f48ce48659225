/* Streams a document through expat in blocks, as from a socket, with and without namespace processing. */
#include "../support.h"
#include <expat.h>

enum { BLOCK = 16384 };

static void start_element(void *depth, const char *name, const char **attributes)
{
    add_number(++*(int *)depth);
    add_text(name);
    for (; *attributes; attributes++)
        add_text(*attributes);
}

static void end_element(void *depth, const char *name)
{
    add_number(--*(int *)depth + name[0]);
}

static void text(void *depth, const char *bytes, int size)
{
    add_number(*(int *)depth + size + (size ? bytes[size - 1] : 0));
}

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    for (int round = 0; round < input.rounds; round++) {
        int depth = 0;
        XML_Parser parser = round % 2 ? XML_ParserCreateNS(NULL, '|') : XML_ParserCreate(NULL);
        XML_SetUserData(parser, &depth);
        XML_SetElementHandler(parser, start_element, end_element);
        XML_SetCharacterDataHandler(parser, text);
        for (size_t at = 0; at < input.size; at += BLOCK) {
            int last = input.size - at <= BLOCK;
            CHECK(XML_Parse(parser, input.bytes + at, last ? input.size - at : BLOCK, last) == XML_STATUS_OK);
        }
        add_number(XML_GetCurrentLineNumber(parser));
        XML_ParserFree(parser);
    }
    return print_checksum();
}
