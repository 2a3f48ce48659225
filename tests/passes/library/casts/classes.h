struct Shared { virtual ~Shared(); };

// The program and the library each have a description of this class.
struct __attribute__((visibility("hidden"))) Twice : Shared {};

Shared *from_library(bool is_twice);
