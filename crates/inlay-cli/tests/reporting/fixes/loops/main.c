#include "state.h"
#include <stdio.h>

#define MASK (1 << 2)
static int flags, scale_test;

void proved(int *out, int n) {
	/*+const int mode_test = mode == FAST;*/
	/*+const int flags_test = (flags & MASK) != 0;*/
	/*+const int options_test = options.scale != 0;*/
	for (int i = 0; i < n; i++) {
		if (/*-mode == FAST|mode_test*/) note(i);
		if (out[i] && (/*-flags & MASK|flags_test*/)) out[i]++;
		for (int j = 0; j < i; j++) out[j] += /*-options.scale|options_test*/ ? j : 1;
		if (/*-mode == FAST|mode_test*/) note(out[i]);
	}
}

void not_proved(int *out, int n) {
	for (int i = 0; i < n; i++) {
		if (changing) note(i);
		if (pointed_to) note(i);
		change();
		*out = i;
	}
	for (flags = n; n > 0; n--) {
		if (flags) note(n);
	}
	for (int i = 0; i < 3; i++) {
		if (mode) printf("%d ", i);
		if (scale_test) note(i);
	}
}

void advised(int *out, int n) {
	for (int i = 0; i < n; i++) {
		if (debugged) *out = i;
	}
#pragma GCC unroll 2
	for (int i = 0; i < n; i++) {
		if (mode) note(i);
	}
	if (n > 1)
		for (int i = 0; i < n; i++) {
			if (mode) note(i);
		}
	for (int i = 0; i < n; i++) {
		static int local;
		if (local) note(i);
	}
}

int main(int count, char **words) {
	int out[4] = {1, 2, 3, 4};
	mode = count ? FAST : SLOW;
	options.scale = debugged = scale_test = count;
	flags = count << 2;
	proved(out, count + 3);
	not_proved(address(), count + 3);
	advised(out, count + 3);
	printf("%d %d %d\n", seen, out[0], out[2]);
}
