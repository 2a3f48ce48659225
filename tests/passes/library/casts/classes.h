struct Shared { virtual ~Shared(); };

// The program and the library each have a description of this class.
struct __attribute__((visibility("hidden"))) Twice : Shared {};

// The library also has its own description of `Top`, which leads to the program's `Exported` and its hidden `Root`.
struct __attribute__((visibility("hidden"))) Root { virtual ~Root() {} };
struct Exported : Root { ~Exported(); };
struct __attribute__((visibility("hidden"))) Top : Exported {};

Exported *top_from_library();
Shared *from_library(bool is_twice);
