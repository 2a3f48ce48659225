void (*visitor)(long);

void visit_next(long depth)
{
    visitor(depth - 1);
}
