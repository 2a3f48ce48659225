// A terminal translates text under modes that only a rare escape sequence
// changes. The loop still dispatches on all of them for every character.
#include <cstdint>
#include <cstdio>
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

class Terminal {
public:
    explicit Terminal(bool trace) : trace_(trace) {}

    std::uint32_t *write(const std::uint8_t *text, std::uint32_t *cell)
    {
        for (; *text; text++) {
            if (*text == escape) {
                select_modes(*++text);
                continue;
            }
            std::uint32_t glyph = *text;
            switch (charset_) {
            case Charset::ascii: break;
            case Charset::latin: glyph += 0x80; break;
            case Charset::greek: glyph += 0x350; break;
            case Charset::lines: glyph = 0x2500 | (glyph & 0x7f); break;
            case Charset::hidden: glyph = ' '; break;
            }
            if (bold_)
                glyph |= 1u << 15;
            if (reverse_)
                glyph |= background_ << 16 | foreground_ << 24;
            else
                glyph |= foreground_ << 16 | background_ << 24;
            *cell++ = glyph;
        }
        return cell;
    }

    static constexpr std::uint8_t escape = 27;

private:
    enum class Charset { ascii, latin, greek, lines, hidden };

    void select_modes(std::uint8_t code)
    {
        charset_ = Charset(code % 5);
        bold_ = code & 1;
        reverse_ = code & 2;
        foreground_ = code >> 2 & 7;
        background_ = code >> 5;
        if (trace_)
            std::fprintf(stderr, "terminal %p: modes %d\n", static_cast<void *>(this), code);
    }

    Charset charset_ = Charset::ascii;
    std::uint8_t foreground_ = 7, background_ = 0;
    bool bold_ = false, reverse_ = false, trace_;
};

int main()
{
    int size = hidden(6000), rounds = hidden(11000);
    std::vector<std::uint8_t> text(size + 1);
    for (int i = 0; i < size; i++)
        text[i] = i % 600 == 300 ? Terminal::escape : ' ' + rng() % 95;
    std::vector<std::uint32_t> screen(size);
    Terminal terminal(hidden(0));
    std::uint64_t sum = 0;
    for (int r = 0; r < rounds; r++) {
        long cells = terminal.write(text.data(), screen.data()) - screen.data();
        sum = sum * 31 + screen[r % cells];
    }
    std::printf("%llu\n", (unsigned long long)sum);
}
