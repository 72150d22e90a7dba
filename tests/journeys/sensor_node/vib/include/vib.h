/* Vibration monitoring. The build defines VIB_BLOCK and VIB_STAGES. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define VIB_PACKET_BYTES (3 * VIB_BLOCK + 2)

void vib_filter(const int16_t *in, int16_t *out);
uint16_t vib_crc(const uint8_t *bytes, size_t count);
/* Filters one block and packs it, with a CRC at the end. Gives the packet's length. */
size_t vib_report(const int16_t *samples, uint8_t *packet);
