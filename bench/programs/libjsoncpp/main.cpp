// Parses orders, walks them, looks up and changes fields, and writes a report on the open ones.
#include "../support.h"
#include <json/json.h>
#include <memory>

static void walk(const Json::Value &value)
{
    add_number(value.type());
    const char *begin, *end;
    if (value.getString(&begin, &end))
        add_number(end - begin);
    else if (value.isInt())
        add_number(value.asInt());
    for (const Json::Value &child : value)
        walk(child);
}

static Json::Value open_orders(Json::Value &orders)
{
    Json::Value open(Json::arrayValue);
    for (Json::Value &order : orders) {
        double total = 0;
        for (const Json::Value &item : order["items"])
            total += item["price"].asDouble() * item["count"].asInt();
        order["cents"] = Json::Int64(total * 100);
        add_number(order["customer"]["city"].asString().size());
        if (order["status"].asString() == "open")
            open.append(order);
    }
    return open;
}

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    std::unique_ptr<Json::CharReader> reader(Json::CharReaderBuilder().newCharReader());
    Json::StreamWriterBuilder writer;
    for (int round = 0; round < input.rounds; round++) {
        Json::Value orders;
        CHECK(reader->parse(input.bytes, input.bytes + input.size, &orders, nullptr));
        writer["indentation"] = round % 2 ? "" : "  ";
        std::string report = Json::writeString(writer, open_orders(orders));
        add_bytes(report.data(), report.size());
        walk(orders);
    }
    return print_checksum();
}
