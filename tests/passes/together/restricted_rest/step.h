typedef int (*sequel)(unsigned *to, unsigned *from, long left);

extern long calls;

int step(unsigned *to, unsigned *from, long left, sequel next);
