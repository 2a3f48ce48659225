// Linked into the programs that `inlay tune` trains. The command puts these ahead of it:
//   FOLDER, where the files go, as a string; VALUES, how many values a site has.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// For LLVM's counters. Each program and library gets a file, to which all its processes add.
const char __llvm_profile_filename[] = FOLDER "/%m";

enum { SAMPLES = 256 };

struct site {
  struct site *next;
  // From here on it is written to the file.
  uint64_t key, runs, kept;
  int64_t samples[SAMPLES][VALUES];
};

static struct site *sites;

// The program may bring its own malloc, and be inside it.
static struct site *new_site(uint32_t key) {
  struct site *site = mmap(0, sizeof *site, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (site == MAP_FAILED)
    return 0;
  site->key = key;
  site->next = __atomic_exchange_n(&sites, site, __ATOMIC_ACQ_REL);
  return site;
}

// Keeps a random sample of all runs. Threads that race here lose or mix a sample, and do no other harm.
void __inlay_record(struct site **state, uint32_t key, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e,
                    int64_t f, int64_t g, int64_t h) {
  struct site *site = __atomic_load_n(state, __ATOMIC_ACQUIRE);
  if (!site) {
    if (!(site = new_site(key)))
      return;
    __atomic_store_n(state, site, __ATOMIC_RELEASE);
  }
  uint64_t run = __atomic_load_n(&site->runs, __ATOMIC_RELAXED);
  __atomic_store_n(&site->runs, run + 1, __ATOMIC_RELAXED);
  uint64_t random = run * 0x9e3779b97f4a7c15;
  random = (random ^ random >> 32) * 0xd6e8feb86659fd93;
  uint64_t place = run < SAMPLES ? run : (uint64_t)((unsigned __int128)random * run >> 64);
  if (place < SAMPLES)
    memcpy(site->samples[place], (int64_t[VALUES]){a, b, c, d, e, f, g, h}, sizeof site->samples[place]);
}

// The program may have a `write` or a `close` of its own.
__attribute__((destructor)) static void write_samples(void) {
  char path[] = FOLDER "/values-XXXXXX";
  int file = sites ? mkstemp(path) : -1;
  if (file < 0)
    return;
  for (struct site *site = sites; site; site = site->next) {
    site->kept = site->runs < SAMPLES ? site->runs : SAMPLES;
    if (syscall(SYS_write, file, &site->key, 3 * sizeof site->key + site->kept * sizeof site->samples[0]) < 0)
      break;
  }
  syscall(SYS_close, file);
}
