/* Feeds the kernels and prints all that they leave behind. It is linked as native code, so Inlay cannot see into it. */
#include "runtime.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TRIALS = 150, NODES = 15, LONGEST = 40, THREADS = 4 };

jmp_buf *handler;
u32 failure;

static Trial trial;
static State states[2];
static Node nodes[NODES];
static u8 area[1024], stops[LONGEST + 1];
static u32 words[288], word, trials, threads;
static u64 seed, digest;
static Bytes page_end;

u32 below(u32 limit)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (u32)(seed >> 33) % limit;
}

void note(u32 value)
{
    digest = (digest << 7 | digest >> 57) * 0x9e3779b97f4a7c15u + value;
}

static void note_bytes(const void *bytes, usize size)
{
    for (usize at = 0; at < size; at++)
        note(((const u8 *)bytes)[at]);
}

void peek(StatePtr s)
{
    note_bytes(&s->bits, offsetof(State, cells[16]) - offsetof(State, bits));
    note_bytes(&s->gain, offsetof(State, before) - offsetof(State, gain));
    note(s->end - s->cur);
    note(s->used);
}

void poke(StatePtr s, u32 value)
{
    ((Bytes)s)[offsetof(State, bits) + value % 96] ^= 1;
    s->on ^= value % 5 == 0;
    s->flag ^= value % 3 == 0;
}

u32 idle(StatePtr s, u32 a, u32 b)
{
    return s->mode + a - b;
}

i8 narrow(i8 a, u8 b, bool c, f64 d, u16 e, u32 f, u32 g, i8 h)
{
    u32 sum = a + 3 * b + 5 * c + bits_of(d) + 7 * e + f - g + 9 * h;
    note(sum);
    return (i8)sum;
}

u32 call_back(Hook hook, StatePtr s, u32 a)
{
    return hook(s, a, 1) + 1;
}

typedef struct {
    Hook hook;
    StatePtr s;
    u32 value;
} Job;

static void *work(void *pointer)
{
    Job *job = pointer;
    job->value = job->hook(job->s, job->value, 2);
    return NULL;
}

u32 in_thread(Hook hook, StatePtr s, u32 a)
{
    Job job = {hook, s, a};
    pthread_t thread;
    if (threads++ >= THREADS)
        work(&job);
    else if (pthread_create(&thread, NULL, work, &job) || pthread_join(thread, NULL))
        abort();
    return job.value;
}

/* Mostly small, so that tests for equality come out both ways. */
static u32 number(void)
{
    static const u32 edges[] = {31, 32, 255, 256, 0x7fffffff, 0x80000000, 0xfffffff0, 0xffffffff};
    u32 kind = below(8);
    return kind < 3 ? below(2) : kind < 5 ? below(4) : kind < 7 ? below(LONGEST) : edges[below(8)];
}

static void fill(Bytes bytes, usize size)
{
    while (size--)
        *bytes++ = below(16) ? below(256) : below(2);
}

/* The end of a read-only page, where one starts that cannot be touched. */
static Bytes map_page_end(void)
{
    usize size = sysconf(_SC_PAGESIZE);
    Bytes pages = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (usize at = 0; at < size - 1; at++)
        pages[at] = 1 + at * 37 % 255;
    if (mprotect(pages, size, PROT_READ) || mprotect(pages + size, size, PROT_NONE))
        abort();
    return pages + size;
}

/* One buffer in four starts near a state's fields, at every distance, so that overlaps of one byte come up too. */
static Bytes buffer(void)
{
    if (below(4))
        return area + below(64) + 256 * below(2) * below(2);
    return (Bytes)&states[below(4) == 0] + offsetof(State, before) + below(48 + 64);
}

static Words one_word(void)
{
    State *s = &states[0];
    Words places[] = {&s->count, &s->pos, &s->limit, &s->size, &s->total, (Words)&s->level, &s->spare_count,
                      &s->cells[8 + below(8)], &nodes[below(NODES)].value, &words[below(LONGEST)]};
    return below(2) ? &word : places[below(sizeof places / sizeof *places)];
}

static NodePtr chain(u32 first, u32 count)
{
    for (u32 at = first; at < first + count; at++)
        nodes[at].next = at + 1 < first + count ? &nodes[at + 1] : NULL;
    return count ? &nodes[first] : NULL;
}

static void set_up_state(StatePtr s)
{
    *s = (State){.hook = idle, .gain = (below(9) - 2.0) * 0.3, .tree = below(8) ? nodes : NULL};
    fill((Bytes)s + offsetof(State, before), sizeof *s - offsetof(State, before));
    s->data = buffer();
    s->other = buffer();
    s->cur = s->data;
    s->end = s->data + below(LONGEST);
    s->cap = 8 << below(4);
    s->used = below(s->cap + 1);
    s->buf = calloc(s->cap, 1);
    s->text = area + below(64);
    s->name = page_end - 1 - below(LONGEST);
    if (below(3) == 0)
        memcpy(s->text, s->name, below(page_end - s->name + 1));
    if (below(3) == 0)
        s->text[below(20)] = 0;
    Words numbers[] = {&s->count, &s->pos, &s->limit, &s->size, &s->total, (Words)&s->level};
    for (int at = 0; at < 6; at++)
        *numbers[at] = number();
    for (int at = 8; at < 16; at++)
        s->cells[at] = number();
    bool *switches[] = {&s->on, &s->off, &s->raw, &s->done};
    for (int at = 0; at < 4; at++)
        *switches[at] = below(2);
    s->flag = below(2);
    s->quiet = below(2);
    s->mode = below(4);
    s->len = below(LONGEST);
}

static void set_up(void)
{
    fill(area, sizeof area - 1);
    fill((Bytes)words, sizeof words);
    memset(stops, 0, sizeof stops);
    stops[below(sizeof stops)] = 1;
    word = number();
    for (u32 at = 0; at < NODES; at++) {
        nodes[at] = (Node){.value = number()};
        nodes[at].weight = below(9);
        nodes[at].left = 2 * at + 1 < NODES && below(5) ? &nodes[2 * at + 1] : NULL;
        nodes[at].right = 2 * at + 2 < NODES && below(5) ? &nodes[2 * at + 2] : NULL;
    }
    set_up_state(&states[0]);
    set_up_state(&states[1]);
    states[0].list = chain(0, below(8));
    states[0].spare_count = below(8);
    states[0].spare = chain(7, states[0].spare_count);

    trial = (Trial){.s = &states[0], .t = &states[below(4) != 0], .stops = stops, .huge = SIZE_MAX};
    trial.huge = (trial.huge >> below(4)) + below(2) * (trials % 2);
    trial.n = below(8) ? below(LONGEST + 1) : below(2) * below(256);
    trial.a = number();
    trial.b = number();
    trial.out = buffer();
    trial.src = buffer();
    if (below(3) == 0 && (usize)trial.src - (usize)area < sizeof area)
        memmove(trial.src, trial.out, below(LONGEST));
    trial.tail = page_end - trial.n;
    trial.w = below(4) ? words : states[0].cells + below(24);
    trial.q = one_word();
    trial.rights = below(3);
    trial.maybe = trial.rights == 2 ? one_word() : trial.rights ? (Words)page_end - 1 : NULL;
    errno = 0;
}

static void note_list(NodePtr node)
{
    for (int steps = 0; node && steps <= NODES; node = node->next, steps++)
        note(node - nodes);
}

static void note_memory(void)
{
    for (StatePtr s = states; s < states + 2; s++) {
        peek(s);
        note_bytes((Bytes)s + offsetof(State, before), sizeof *s - offsetof(State, before));
        note_bytes(s->buf, s->used);
        note_bytes(s->data, 4);
        note_list(s->list);
        note_list(s->spare);
        free(s->buf);
    }
    for (u32 at = 0; at < NODES; at++)
        note(nodes[at].value);
    note_bytes(area, sizeof area);
    note_bytes(words, sizeof words);
    note(word);
}

TrialPtr next_trial(u32 kernel)
{
    if (!page_end)
        page_end = map_page_end();
    if (trials) {
        note_memory();
        printf("kernel %u, trial %u: %016llx\n", kernel % 256, trials, (unsigned long long)digest);
    }
    if (trials++ == TRIALS) {
        trials = threads = 0;
        fflush(stdout);
        return NULL;
    }
    seed = (u64)kernel << 32 | trials;
    digest = 0;
    set_up();
    return &trial;
}
