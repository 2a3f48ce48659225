#pragma once

namespace shapes {

class Square {
public:
    explicit Square(int side) : side_(side) {}
    [[nodiscard]] /*+pure*/int area() const;
    /*+pure*/int scaled(int factor = 2) const;
    int scaled(long factor) const;
    int generic() const;

private:
    int side_;
};

struct Base {
    virtual int corners() const;
};

struct Triangle : Base {
    int corners() const;
};

int throwing(int x);
int guarded(int x);
extern int count;

} // namespace shapes

extern "C" /*+const*/int negated(int x);
