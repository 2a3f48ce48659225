// Overloads, template instances and an exception handler. Built, never run.
volatile int sink;

namespace app {
template <class T> struct Stack {
    __attribute__((noinline)) void push(T x) { sink = x; }
};
inline __attribute__((always_inline)) int scale(int x) { return x * sink; }
__attribute__((noinline)) int scale(double x) {
    if (x < 0) throw 1;
    return x * sink;
}
} // namespace app

int main(int count, char **) {
    app::Stack<int>().push(app::scale(count));
    app::Stack<long>().push(count);
    try {
        return app::scale(count * 0.5);
    } catch (int) {
        return sink;
    }
}
