struct Shape {
    virtual long area(long scale) const = 0;
};
