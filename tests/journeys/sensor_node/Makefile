# A small STM32F0 firmware: the project that docs/for-engineers.md starts from.
CC = arm-none-eabi-gcc
CPU = -mcpu=cortex-m0 -mthumb
CFLAGS = $(CPU) -std=gnu11 -Os -g -Wall -ffunction-sections -fdata-sections
CFLAGS += -Ivib/include -DVIB_BLOCK=128 -DVIB_STAGES=3
OBJECTS = $(patsubst %.c,build/%.o,$(wildcard app/*.c vib/src/*.c))

build/firmware.elf: $(OBJECTS)
	$(CC) $(CPU) --specs=nano.specs -nostartfiles -Tapp/link.ld -Wl,--gc-sections $^ -o $@

build/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c $< -o $@
