/* Lets a running test ask what Inlay did. For C and C++; copy this file into your project. */
#ifndef INLAY_H
#define INLAY_H

/* True if the enclosing function was inlined at the call that is running. Asking does not alter that decision.
   Always false unless INLAY_IS_ACTIVE(). */
#define INLAY_WAS_INLINED() INLAY_PROBE_("inlay.was_inlined")

/* True if Inlay optimized this code. Under another compiler, or below -O2, a test can skip itself. */
#define INLAY_IS_ACTIVE() INLAY_PROBE_("inlay.is_active")

#if defined(__GNUC__)
#define INLAY_PROBE_(question)                                                 \
  (__extension__({                                                             \
    int inlay_answer_;                                                         \
    __asm__ __volatile__("/* " question " */" : "=r"(inlay_answer_) : "0"(0)); \
    inlay_answer_;                                                             \
  }))
#else
#define INLAY_PROBE_(question) 0
#endif

#endif
