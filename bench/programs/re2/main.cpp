// Analyses a server's log: filters its lines, takes fields out of them and hides addresses.
#include "../support.h"
#include <re2/re2.h>

static void analyse(re2::StringPiece log)
{
    const RE2 line_pattern("([^\n]*)\n"), trouble("(?i)\\b(error|warn)\\b|\" 5\\d\\d ");
    const RE2 request("^(\\S+) (\\d+\\.\\d+\\.\\d+\\.\\d+) \"([A-Z]+) ([^ ?]+)(?:\\?(\\S*))? HTTP/1\\.[01]\" (\\d+) ");
    const RE2 parameter("(\\w+)=(\\d+)"), asset("\\.(?:png|js|css)$"), address("[\\w.]+@[\\w.]+\\.[a-z]+");
    re2::StringPiece line, time, host, method, path, query, name;
    int status, value;
    while (RE2::Consume(&log, line_pattern, &line)) {
        add_number(RE2::PartialMatch(line, trouble));
        if (RE2::PartialMatch(line, request, &time, &host, &method, &path, &query, &status)) {
            add_number(status + host.size() + RE2::PartialMatch(path, asset));
            while (RE2::FindAndConsume(&query, parameter, &name, &value))
                add_number(name.size() + value);
        } else {
            std::string message(line);
            add_number(RE2::GlobalReplace(&message, address, "<hidden>"));
            add_bytes(message.data(), message.size());
        }
    }
}

int main(int argc, char **argv)
{
    Input input = read_input(argc, argv);
    for (int round = 0; round < input.rounds; round++)
        analyse({input.bytes, input.size});
    return print_checksum();
}
