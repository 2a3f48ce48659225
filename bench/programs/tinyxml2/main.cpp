// Loads a catalogue, queries and edits each book, and prints the document again.
#include "../support.h"
#include <tinyxml2.h>

using namespace tinyxml2;

static void revise(XMLElement *book)
{
    add_text(book->FirstChildElement("title")->GetText());
    for (auto *author = book->FirstChildElement("author"); author; author = author->NextSiblingElement("author"))
        add_text(author->FirstChildElement("last")->GetText());
    if (book->Attribute("lang", "de")) {
        book->SetAttribute("translated", true);
        book->DeleteChild(book->FirstChildElement("summary"));
    } else if (book->Attribute("lang", "fr")) {
        add_number(book->FirstChildElement("stock:offer")->IntAttribute("count"));
        book->InsertNewChildElement("remark")->SetText("imported & taxed");
    }
}

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    for (int round = 0; round < input.rounds; round++) {
        XMLDocument document;
        CHECK(document.Parse(input.bytes, input.size) == XML_SUCCESS);
        for (auto *book = document.RootElement()->FirstChildElement(); book; book = book->NextSiblingElement())
            revise(book);
        XMLPrinter printer(nullptr, round % 2);
        document.Print(&printer);
        add_bytes(printer.CStr(), printer.CStrSize());
    }
    return print_checksum();
}
