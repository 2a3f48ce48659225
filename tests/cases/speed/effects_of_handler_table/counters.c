#include "counters.h"

static uint64_t data_bytes, acks, control_bytes;

static void count_data(unsigned size) { data_bytes += size; }
static void count_ack(unsigned size) { acks += size != 0; }
static void count_control(unsigned size) { control_bytes += size + 8; }

void (*const count_by_kind[KINDS])(unsigned size) = {count_data, count_ack, count_control};

uint64_t counters_digest(void)
{
    return data_bytes + 3 * acks + 7 * control_bytes;
}
