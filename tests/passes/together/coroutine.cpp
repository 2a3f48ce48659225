// Until LLVM has split it, a coroutine holds tokens, and anything may happen where it is suspended.
//@ flags: -std=c++20
#include "../test.h"
#include <coroutine>

struct Numbers {
    struct promise_type {
        int value;
        Numbers get_return_object() { return { std::coroutine_handle<promise_type>::from_promise(*this) }; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};

static int scale = 1;

APART Numbers scaled(int count, int divisor, bool is_negative)
{
    for (int i = 0; i < count; i++) { //@ never: guarded isolated promoted
        scale += 2;
        co_yield (is_negative ? -i : i) / divisor * scale;
    }
}

int main()
{
    for (int count = 0; count < hide(9); count++) {
        auto handle = scaled(count, 3, count % 2).handle;
        while (handle.resume(), !handle.done())
            note(handle.promise().value + scale--);
        handle.destroy();
    }
    show("all");
}
