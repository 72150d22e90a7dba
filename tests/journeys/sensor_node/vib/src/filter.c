#include "vib.h"

/* Biquads in Q14: b0, b1, b2, -a1, -a2. */
static const int16_t taps[VIB_STAGES][5] = {
    {1105, 2210, 1105, 18727, -6763},
    {15000, -30000, 15000, 29000, -13500},
    {4000, 8000, 4000, 6000, -3000},
};

static int32_t saturated(int32_t value)
{
    return value > INT16_MAX ? INT16_MAX : value < INT16_MIN ? INT16_MIN : value;
}

void vib_filter(const int16_t *in, int16_t *out)
{
    int32_t history[VIB_STAGES][4] = {0};
    for (int i = 0; i < VIB_BLOCK; i++) {
        int32_t x = in[i];
        for (int stage = 0; stage < VIB_STAGES; stage++) {
            const int16_t *k = taps[stage];
            int32_t *z = history[stage];
            int32_t sum = k[0] * x + k[1] * z[0] + k[2] * z[1] + k[3] * z[2] + k[4] * z[3];
            z[1] = z[0];
            z[0] = x;
            z[3] = z[2];
            z[2] = x = saturated(sum >> 14);
        }
        out[i] = x;
    }
}
