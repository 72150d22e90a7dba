/* Reports on one block of samples, with PC0 high meanwhile. It has no static data to set up. */
#include "vib.h"

#define RCC_AHBENR (*(volatile uint32_t *)0x40021014)
#define GPIOC_MODER (*(volatile uint32_t *)0x48000800)
#define GPIOC_BSRR (*(volatile uint32_t *)0x48000818)

void reset(void)
{
    int16_t samples[VIB_BLOCK];
    uint8_t packet[VIB_PACKET_BYTES];
    for (int i = 0; i < VIB_BLOCK; i++)
        samples[i] = i * 1237 % 4096 - 2048;

    RCC_AHBENR |= 1 << 19;
    GPIOC_MODER |= 1;
    GPIOC_BSRR = 1;
    vib_report(samples, packet);
    GPIOC_BSRR = 1 << 16;
    for (;;)
        ;
}

extern char stack_top;
__attribute__((section(".vectors"), used)) static void *const vectors[] = {&stack_top, reset};
