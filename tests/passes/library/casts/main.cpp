// Single bases are followed in place. Any other class takes the library's search.
#include "../../test.h"
#include "classes.h"

struct Base { virtual ~Base() {} };
struct Middle : Base {};
struct Leaf : Middle {};
struct Cousin : Base {};
struct Other { virtual ~Other() {} };
struct Second : Other, Middle {};
struct Hidden : private Middle { Base *base() { return this; } };
struct Virtual : virtual Middle {};

// `Both` has a public `Base` and a private one.
struct Keeper : Base {};
struct Both : Cousin, private Keeper { Base *kept() { return static_cast<Keeper *>(this); } };
struct Below : Both {};

static long distance(const void *from, const void *to) { return to ? (char *)to - (char *)from : -1; }

APART void cast(Base *base)
{
    note(distance(base, dynamic_cast<Middle *>(base))); //@ expect: expanded
    note(distance(base, dynamic_cast<Leaf *>(base))); //@ expect: expanded
    note(distance(base, dynamic_cast<Below *>(base))); //@ expect: expanded
    note(distance(base, dynamic_cast<Second *>(base))); //@ never: expanded
    note(distance(base, dynamic_cast<Other *>(base))); //@ never: expanded
}

APART void cast(Shared *shared)
{
    note(distance(shared, dynamic_cast<Twice *>(shared))); //@ expect: expanded
}

Exported::~Exported() {}

APART void cast(Root *root)
{
    note(distance(root, dynamic_cast<Top *>(root))); //@ expect: expanded
}

struct Unfinished : Middle { Unfinished() { cast(this); } };

int main()
{
    Base *bases[] = {
        new Base, new Middle, new Leaf, new Cousin, new Second, (new Hidden)->base(), new Virtual,
        static_cast<Cousin *>(new Below), (new Below)->kept(), new Unfinished, nullptr,
    };
    for (Base *base : bases)
        cast(base);
    Shared *shared[] = { new Twice, from_library(true), from_library(false) };
    for (Shared *object : shared)
        cast(object);
    cast(top_from_library());
    show("all");
}
