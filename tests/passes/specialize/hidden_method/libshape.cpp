struct Shape {
    __attribute__((visibility("hidden"))) virtual long area(long scale) const;
};

long Shape::area(long scale) const
{
    return scale + 1;
}
