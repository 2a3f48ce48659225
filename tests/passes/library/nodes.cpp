// Trees of each small shape, and every way to move nodes within a list and between two.
#include "../test.h"
#include <algorithm>
#include <list>
#include <set>

APART void walk(const std::set<int> &keys)
{
    for (int key : keys) //@ expect: expanded
        note(key);
}

APART void walk_back(const std::set<int> &keys)
{
    for (auto at = keys.end(); at != keys.begin();)
        note(*--at); //@ never: expanded
}

using List = std::list<int>;

APART void insert(List &list, List::iterator place) { list.insert(place, 9); } //@ expect: expanded
APART void erase(List &list, List::iterator place) { list.erase(place); } //@ expect: expanded

APART void move(List &to, List::iterator place, List &from, List::iterator first, List::iterator end)
{
    to.splice(place, from, first, end); //@ expect: expanded
}

APART void note_both_ways(const List &list)
{
    std::for_each(list.begin(), list.end(), note);
    std::for_each(list.rbegin(), list.rend(), note);
}

int main()
{
    for (int size = 0; size <= 6; size++) {
        int keys[] = { 1, 2, 3, 4, 5, 6 };
        do {
            std::set<int> tree(keys, keys + size);
            walk(tree);
            walk_back(tree);
        } while (std::next_permutation(keys, keys + size));
    }
    show("trees");
    for (int way = 0; way < 250; way++) {
        int place = way % 5, first = way / 5 % 5, end = way / 25 % 5;
        List one = { 1, 2, 3, 4 }, other = { 5, 6, 7, 8 }, &from = way < 125 ? one : other;
        if (first > end || (&from == &one && first <= place && place < end))
            continue;
        move(one, std::next(one.begin(), place), from, std::next(from.begin(), first), std::next(from.begin(), end));
        insert(one, std::next(one.begin(), place));
        erase(one, std::next(one.begin(), first));
        note_both_ways(one);
        note_both_ways(other);
    }
    show("lists");
}
