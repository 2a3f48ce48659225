#pragma once

enum mode { SLOW, FAST };
struct options { int scale, offset; };

extern enum mode mode;
extern struct options options;
extern int changing, pointed_to, debugged, seen;

void note(int value);
void change(void);
int *address(void);
