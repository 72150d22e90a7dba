#include "vib.h"

static uint8_t *put_varint(uint8_t *next, int step)
{
    uint32_t rest = step < 0 ? ~((uint32_t)step << 1) : (uint32_t)step << 1;
    for (; rest > 127; rest >>= 7)
        *next++ = rest | 128;
    *next++ = rest;
    return next;
}

size_t vib_report(const int16_t *samples, uint8_t *packet)
{
    int16_t clean[VIB_BLOCK];
    vib_filter(samples, clean);
    uint8_t *next = packet;
    for (int i = 0; i < VIB_BLOCK; i++)
        next = put_varint(next, clean[i] - (i ? clean[i - 1] : 0));
    uint16_t crc = vib_crc(packet, next - packet);
    *next++ = crc >> 8;
    *next++ = crc;
    return next - packet;
}
