BUILD ?= build
CFLAGS ?= -O2 -g

PROGRAM_LIBRARIES = glib-2.0 libsodium libcrypto libzstd sqlite3 jansson libutf8proc
WORKER_LIBRARIES = glib-2.0 poppler-glib gmime-3.0 libxml-2.0 uchardet libseccomp
INCLUDES := $(patsubst -I%,-isystem %,\
	$(shell pkg-config --cflags $(PROGRAM_LIBRARIES) $(WORKER_LIBRARIES) 2>/dev/null))
PROGRAM_LIBS = $(shell pkg-config --libs $(PROGRAM_LIBRARIES)) -lcsv -lm
WORKER_LIBS = $(shell pkg-config --libs $(WORKER_LIBRARIES)) -lm

LANGUAGE = -std=gnu17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(INCLUDES) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
LIBRARY = $(call objects,base/*.c archive/*.c archive/*/*.c ingest/*.c ingest/*/*.c \
	discovery/*.c discovery/index/*.c discovery/query/*.c)
EXTRACTORS = $(call objects,discovery/extract/*.c)

all: $(BUILD)/muniment $(BUILD)/muniment-worker

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libmuniment.a: $(LIBRARY)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/muniment: $(call objects,app/*.c app/cli/*.c) $(BUILD)/libmuniment.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(PROGRAM_LIBS) -o $@

$(BUILD)/muniment-worker: $(call objects,app/worker/*.c) $(EXTRACTORS) $(BUILD)/libmuniment.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(WORKER_LIBS) -o $@

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libmuniment.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(PROGRAM_LIBS) -o $@

.SECONDARY:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
