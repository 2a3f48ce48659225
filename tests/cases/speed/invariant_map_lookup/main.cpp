// The same exchange rate is looked up in a std::map for every order.
#include <cstdint>
#include <cstdio>
#include <map>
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

struct Order {
    long cents, converted;
};

using Rates = std::map<std::string, double>;

static void convert(std::vector<Order> &orders, const Rates &rates, const std::string &currency)
{
    for (Order &order : orders)
        order.converted = static_cast<long>(order.cents * rates.at(currency));
}

int main()
{
    std::vector<std::string> currencies = {"AUD", "BRL", "CAD", "CHF", "EUR", "GBP", "INR", "JPY", "NOK", "USD"};
    Rates rates;
    for (const std::string &currency : currencies)
        rates[currency] = 0.5 + rng() % 400 / 100.0;
    std::vector<Order> orders(hidden(2000));
    for (Order &order : orders)
        order.cents = rng() % 100000;
    std::uint64_t sum = 0;
    for (int r = 0, rounds = hidden(2200); r < rounds; r++) {
        convert(orders, rates, currencies[r % currencies.size()]);
        sum = sum * 31 + orders[r % orders.size()].converted;
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
