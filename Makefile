# docs/install.md describes the targets and variables; packages.mk lists the libraries and tools.
BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
export INSTALL_PACKAGES ?= yes

# One goal uses every core. Several, as in `make clean all`, must run in turn.
ifeq ($(MAKELEVEL)$(word 2,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all clean demo bench fuzz install uninstall deb FORCE
.PHONY: test test-full test-sanitize test-programs test-tools sanitized-programs

PROGRAMS = $(addprefix $(BUILD)/,muniment muniment-net muniment-worker muniment-sql muniment-smb)
all: $(PROGRAMS)

clean:
	rm -rf $(addprefix $(BUILD)/,obj web tests lint sanitize fuzz demo minio opensearch servers libmuniment.a muniment.1 *.deb) \
		$(PROGRAMS)

# Packages

include packages.mk

packages_of = $(foreach library,$(1),$(word 1,$(subst :, ,$(library))))
modules_of = $(foreach library,$(1),$(word 2,$(subst :, ,$(library))))
pkg_config = $(shell pkg-config $(1) $(filter-out -l%,$(call modules_of,$(2))))
link_flags = $(call pkg_config,--libs,$(1)) $(filter -l%,$(call modules_of,$(1))) -lm

need-%: FORCE
	@scripts/packages install $(sort $($*_packages))

# Building

# pkg-config is asked once, by the first recipe that needs it, and so after need-build.
INCLUDES = $(eval INCLUDES := $(patsubst -I%,-isystem %,\
	$(call pkg_config,--cflags,$(NET_LIBRARIES) $(SQL_LIBRARIES) $(WORKER_LIBRARIES) $(SMB_LIBRARIES))))$(INCLUDES)
LANGUAGE_FLAGS = -std=gnu17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(INCLUDES) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla
MACHINE := $(shell uname -m)
BRANCH_PROTECTION_x86_64 = -fcf-protection
BRANCH_PROTECTION_aarch64 = -mbranch-protection=standard
# Fortified calls would bypass ASan's checks.
FORTIFY = $(if $(findstring -fsanitize,$(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
HARDENING = -fPIE -fstack-protector-strong -fstack-clash-protection $(FORTIFY) \
	$(BRANCH_PROTECTION_$(MACHINE))
COMPILE = $(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(HARDENING) -ffile-prefix-map="$$PWD"=. \
	$(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed $(LDFLAGS)

# A source belongs to the program whose folder it is below, and otherwise to the library.
SOURCES := $(shell find base archive policy ingest discovery retention app -name '*.c')
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
objects_below = $(call objects,$(filter $(addsuffix /%,$(1)),$(SOURCES)))
NET_OBJECTS := $(call objects_below,app/net app/daemon app/alerts app/web app/federation)
WORKER_OBJECTS := $(call objects_below,app/worker discovery/extract)
SMB_OBJECTS := $(call objects_below,app/smb)
SQL_OBJECTS := $(call objects_below,app/sql)
HELPER_OBJECTS := $(NET_OBJECTS) $(WORKER_OBJECTS) $(SMB_OBJECTS) $(SQL_OBJECTS)
PROGRAM_OBJECTS := $(filter-out $(HELPER_OBJECTS),$(call objects_below,app))
LIBRARY_OBJECTS := $(filter-out $(HELPER_OBJECTS) $(PROGRAM_OBJECTS),$(call objects,$(SOURCES)))
# CLD2 has no interface for C.
SHIM_OBJECTS := $(BUILD)/obj/discovery/extract/language.o
FUZZ_OBJECTS := $(call objects,tests/fuzz/*.c)
QUERY_FUZZ_OBJECTS := $(call objects,tests/fuzz/queries/*.c)
USHER_OBJECTS := $(call objects,tests/usher/*.c)
GENERATOR_OBJECTS := $(call objects,tests/bench/generator/*.c)
UNIT_OBJECTS := $(call objects,tests/unit/*.c)
VISITOR_OBJECTS := $(call objects,tests/tools/as_user.c)
UNIT_PROGRAMS := $(UNIT_OBJECTS:$(BUILD)/obj/tests/unit/%.o=$(BUILD)/tests/%)
OBJECTS := $(LIBRARY_OBJECTS) $(PROGRAM_OBJECTS) $(HELPER_OBJECTS) $(UNIT_OBJECTS) \
	$(FUZZ_OBJECTS) $(QUERY_FUZZ_OBJECTS) $(VISITOR_OBJECTS) $(USHER_OBJECTS) $(GENERATOR_OBJECTS)

# $(call step,LABEL) starts a recipe line: it shows the label, or with V=1 the command.
step = $(if $(V),,@printf '  %-7s %s\n' $(1) $(or $(2),$@);) test -d $(@D) || mkdir -p $(@D);
# $(call remember,TEXT) rewrites the target only when TEXT differs, so that what depends on it is
# made again when a flag changes or a source file goes.
remember = @mkdir -p $(@D); text='$(subst ','\'',$(1))'; \
	printf '%s\n' "$$text" | cmp -s - $@ || printf '%s\n' "$$text" >$@

$(BUILD)/obj/compile.flags: need-build
	$(call remember,$(COMPILE) -c)

$(BUILD)/obj/link.flags: need-build
	$(call remember,$(LINK) $(NET_LIBRARIES) $(WORKER_LIBRARIES) $(SMB_LIBRARIES) $(OBJECTS:$(BUILD)/%=%))

# The system's headers that most sources read. They are precompiled anew in each run, since an
# upgrade does not make them look newer.
COMMON_HEADERS = glib.h jansson.h stdatomic.h stdbool.h stdint.h stdio.h
PRECOMPILED = $(if $(filter yes,$(PRECOMPILE)),$(BUILD)/obj/common.h)
$(BUILD)/obj/common.h.gch: need-build
	@mkdir -p $(@D); printf '#include <%s>\n' $(COMMON_HEADERS) >$(basename $@)
	$(call step,compile) $(COMPILE) -x c-header -c $(basename $@) -o $@

# Its warnings are kept for `make lint`.
$(OBJECTS): $(BUILD)/obj/%.o: %.c $(BUILD)/obj/compile.flags | $(PRECOMPILED:=.gch)
	$(call step,compile,$<) $(COMPILE) $(PRECOMPILED:%=-include %) -MMD -MP -c $< -o $@ \
		2>$@.warnings; status=$$?; test ! -s $@.warnings || cat $@.warnings >&2; exit $$status

$(SHIM_OBJECTS): $(BUILD)/obj/%.o: %.cc %.h $(BUILD)/obj/compile.flags
	$(call step,compile,$<) $(subst -std=gnu17,-std=gnu++17,$(COMPILE)) -fno-exceptions -c $< -o $@

$(BUILD)/libmuniment.a: $(LIBRARY_OBJECTS) $(BUILD)/obj/link.flags
	$(call step,collect) rm -f $@; $(AR) qcs $@ $(LIBRARY_OBJECTS)

$(BUILD)/muniment: $(PROGRAM_OBJECTS) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(PROGRAM_LIBRARIES)) -o $@

# libarchive has an archive_free too, and must go on calling its own.
$(BUILD)/muniment-net $(BUILD)/tests/as-user: private LINK += -Wl,--exclude-libs,libmuniment.a
$(BUILD)/muniment-net: $(NET_OBJECTS) $(filter-out %/main.o,$(PROGRAM_OBJECTS)) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(NET_LIBRARIES)) -o $@

$(BUILD)/muniment-worker: $(WORKER_OBJECTS) $(SHIM_OBJECTS) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(WORKER_LIBRARIES)) -o $@

# It stands in front of two functions that Samba's libraries call.
SMB_EXPORTS = -Wl,--export-dynamic-symbol=connect,--export-dynamic-symbol=smb2cli_query_directory_recv
$(BUILD)/muniment-smb: $(SMB_OBJECTS) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $(SMB_EXPORTS) $^ $(call link_flags,$(SMB_LIBRARIES)) -o $@

$(BUILD)/muniment-sql: $(SQL_OBJECTS) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(SQL_LIBRARIES)) -o $@

$(UNIT_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(call objects,app/users/*.c) \
		$(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(PROGRAM_LIBRARIES)) -o $@

$(BUILD)/tests/as-user: $(VISITOR_OBJECTS) $(call objects,app/net/alert*.c app/alerts/*.c) \
		$(filter-out %/main.o,$(PROGRAM_OBJECTS)) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(NET_LIBRARIES)) -o $@

$(BUILD)/tests/usher: $(USHER_OBJECTS) $(filter-out %/main.o,$(PROGRAM_OBJECTS)) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(PROGRAM_LIBRARIES)) -o $@

$(BUILD)/tests/generate: $(GENERATOR_OBJECTS) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) $^ $(call link_flags,$(PROGRAM_LIBRARIES)) -o $@

$(BUILD)/muniment-fuzzer: $(FUZZ_OBJECTS) $(filter-out $(BUILD)/obj/app/%,$(WORKER_OBJECTS)) \
		$(SHIM_OBJECTS) $(filter-out %/http.o,$(call objects,base/*.c)) \
		$(call objects,discovery/worker/protocol.c discovery/worker/setup.c discovery/worker/utf8.c)
	$(call step,link) $(LINK) -fsanitize=fuzzer $^ \
		$(call link_flags,$(PROGRAM_LIBRARIES) $(WORKER_LIBRARIES)) -o $@

$(BUILD)/muniment-query-fuzzer: $(QUERY_FUZZ_OBJECTS) $(BUILD)/libmuniment.a
	$(call step,link) $(LINK) -fsanitize=fuzzer $^ $(call link_flags,$(PROGRAM_LIBRARIES)) -o $@

-include $(OBJECTS:.o=.d)
$(BUILD)/obj/policy/policy.o: policy/default.policy
$(BUILD)/obj/discovery/produce/profile.o: $(wildcard discovery/produce/*.profile)
$(BUILD)/obj/discovery/produce/seal.o: scripts/verify-production.py discovery/produce/declaration.txt

# The front end, which the assembler puts into assets.o.
WEB_SOURCES := $(shell find web/src -type f)
$(BUILD)/web/app.js $(BUILD)/web/app.css &: $(WEB_SOURCES) $(BUILD)/obj/compile.flags
	$(call step,bundle,web/src) NODE_PATH=/usr/share/nodejs esbuild web/src/app.tsx --bundle --minify \
		--target=es2021 --jsx=automatic --legal-comments=eof --log-level=warning --outdir=$(@D)
$(BUILD)/obj/app/web/http/assets.o: web/index.html web/icon.svg $(BUILD)/web/app.js $(BUILD)/web/app.css
$(BUILD)/obj/app/web/http/assets.o: private WARNINGS += -Wa,-I$(BUILD)/web
$(BUILD)/obj/app/web/api/openapi.o: web/schemas.json

# ccache does not always notice that a file which the assembler reads has changed.
$(call objects,$(shell grep -rlE '^EMBED|incbin' --include=*.c app discovery policy)): \
	private export CCACHE_DISABLE = 1

# Trying and testing

# These reach the scripts as typed, whatever characters they hold.
$(foreach name,SOURCE QUERY CORPUS SEEDS,$(eval override export $(name) := $$(value $(name))))

demo: all
	@scripts/demo $(BUILD)/muniment $(BUILD)/demo

bench: all $(BUILD)/tests/generate need-bench
	@scripts/servers build/servers
	@scripts/opensearch build/opensearch
	@$(PYTHON) tests/bench $(BUILD)/muniment $(if $(RUNS),--runs $(RUNS)) $(GOAL)

test-programs: all $(UNIT_PROGRAMS) $(BUILD)/tests/as-user $(BUILD)/tests/usher

test-tools: need-build need-test
	@scripts/minio build/minio
	@scripts/opensearch build/opensearch
	@scripts/servers build/servers
	@scripts/web-tools

test-full: MARKERS = -m ''
# One more than there are cores, since many tests wait for a server or a schedule.
test test-full: test-programs test-tools
	@MUNIMENT=$(BUILD)/muniment $(PYTHON) -m pytest -n $$(($$(nproc) + 1)) $(MARKERS) $(TESTS)

SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Unoptimised, it builds in little over half the time, and no access is optimised away unchecked.
# UBSan's descriptions of its checks are nine tenths of the data that each start must set up.
UBSAN_trap = -fsanitize-undefined-trap-on-error
SANITIZED = BUILD=$(BUILD)/sanitize CFLAGS='-O0 -g1 $(SANITIZERS) $(UBSAN_$(UBSAN))'
sanitized-programs:
	@$(MAKE) test-programs $(SANITIZED)

test-sanitize:
	@$(MAKE) test $(SANITIZED)

fuzz: need-fuzz
	@$(MAKE) $(BUILD)/fuzz/muniment-fuzzer $(BUILD)/fuzz/muniment-query-fuzzer \
		BUILD=$(BUILD)/fuzz CC=clang WARNINGS= \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link'
	@$(PYTHON) tests/fuzz $(BUILD)/fuzz $(if $(TIME),--time $(TIME)) $(FORMAT)

include lint.mk

# Installing

ROOT = $(DESTDIR)$(PREFIX)
COMPLETION = share/bash-completion/completions/muniment
JOB = lib/systemd/system/muniment-retention@
DAEMON = lib/systemd/system/muniment@.service
SERVER = lib/systemd/system/muniment-web@.service
ACCOUNT = lib/sysusers.d/muniment.conf

$(BUILD)/muniment.1: $(BUILD)/muniment $(BUILD)/muniment-net packaging/make-manual packaging/muniment.1.in
	$(call step,write) packaging/make-manual $< >$@

install: all $(BUILD)/muniment.1
	install -D $(BUILD)/muniment "$(ROOT)/bin/muniment"
	install -D -t "$(ROOT)/libexec/muniment" $(filter-out $(BUILD)/muniment,$(PROGRAMS))
	install -D -m 644 $(BUILD)/muniment.1 "$(ROOT)/share/man/man1/muniment.1"
	install -D -m 644 packaging/completion.bash "$(ROOT)/$(COMPLETION)"
	install -D -m 644 packaging/muniment-retention@.timer "$(ROOT)/$(JOB).timer"
	sed 's|@PREFIX@|$(PREFIX)|' packaging/muniment-retention@.service.in | \
		install -m 644 /dev/stdin "$(ROOT)/$(JOB).service"
	sed 's|@PREFIX@|$(PREFIX)|' packaging/muniment@.service.in | \
		install -m 644 /dev/stdin "$(ROOT)/$(DAEMON)"
	sed -e 's|@PREFIX@|$(PREFIX)|' -f packaging/web-unit.sed packaging/muniment@.service.in | \
		install -m 644 /dev/stdin "$(ROOT)/$(SERVER)"
	install -D -m 644 packaging/muniment.sysusers "$(ROOT)/$(ACCOUNT)"
	install -D -m 644 -t "$(ROOT)/share/doc/muniment" packaging/copyright README.md
	install -D -m 644 -t "$(ROOT)/share/doc/muniment/docs" $(wildcard docs/*)
	install -D -m 644 -t "$(ROOT)/share/muniment/policies" $(wildcard policy/*.policy)

uninstall:
	rm -f "$(ROOT)/bin/muniment" "$(ROOT)/share/man/man1/muniment.1" "$(ROOT)/$(COMPLETION)"
	rm -rf "$(ROOT)/libexec/muniment" "$(ROOT)/share/doc/muniment" "$(ROOT)/share/muniment"
	rm -f "$(ROOT)/$(JOB).service" "$(ROOT)/$(JOB).timer" "$(ROOT)/$(DAEMON)" "$(ROOT)/$(SERVER)" \
		"$(ROOT)/$(ACCOUNT)"

deb: override DESTDIR = $(BUILD)/obj/deb
deb: all $(BUILD)/muniment.1 need-deb
	@rm -rf $(DESTDIR)
	@$(MAKE) -s $(PROGRAMS:%=-o %) install DESTDIR=$(DESTDIR) PREFIX=/usr
	@packaging/make-deb $(DESTDIR) $(BUILD) $(RUN_PACKAGES)
