# `make lint` and `make format`. A C file is checked again only when it, a header that it includes
# or the configuration changes.
.PHONY: lint lint-all lint-scripts lint-web format

CODE := $(wildcard base archive policy ingest discovery retention app tests scripts packaging .ci)
C_FILES := $(sort $(shell find $(CODE) -name '*.[ch]' -o -name '*.cc'))
C_SOURCES := $(filter %.c,$(C_FILES))
SHELL_FILES = $(shell grep -rIlE '^(.!/bin/(ba)?sh|. shellcheck shell=bash)$$' $(CODE) --exclude='*.py')
TYPED_PYTHON = $(shell find $(filter-out tests,$(CODE)) tests/bench -name '*.py')

# Starting clang-tidy costs a fifth of checking a file, so it is given a folder at a time. But its
# checks of va_list work only in the first file of a run, so a file that has one goes alone.
ALONE := $(shell grep -l va_list $(C_SOURCES))
TOGETHER := $(filter-out $(ALONE),$(C_SOURCES))
FOLDERS := $(sort $(dir $(TOGETHER)))
TIDIED := $(FOLDERS:%=$(BUILD)/lint/%tidied) $(ALONE:%=$(BUILD)/lint/%.tidied)

# The static analyzer's budget for one function, a ninth of its default. Time is in proportion.
ANALYZER_NODES ?= 25000
ANALYZER = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

lint: need-build need-lint
	@$(MAKE) --keep-going --output-sync lint-all
	@echo 'lint found nothing'

lint-all: lint-scripts lint-web $(BUILD)/lint/formatted $(TIDIED)

lint-scripts:
	@status=0; \
	$(PYTHON) -m flake8 $(CODE) || status=1; \
	$(PYTHON) -m mypy --strict --no-error-summary --cache-dir $(BUILD)/lint/mypy $(TYPED_PYTHON) \
		|| status=1; \
	shellcheck $(SHELL_FILES) || status=1; \
	exit $$status

lint-web:
	@scripts/web-tools; cd web; PATH=$$PWD/node_modules/.bin:$$PATH; status=0; \
	tsc || status=1; \
	eslint --max-warnings 0 . || status=1; \
	prettier --check --log-level warn . || status=1; \
	node write-schemas.js | cmp -s - schemas.json \
		|| { echo "web/schemas.json is behind the types; run 'make format'"; status=1; }; \
	exit $$status

# $(call unchecked,SETTINGS) is the other prerequisites that have changed; or all, if SETTINGS have.
unchecked = $(filter-out $(1),$(if $(filter $(1),$?),$^,$?))

$(BUILD)/lint/formatted: $(C_FILES) .clang-format
	@mkdir -p $(@D); clang-format --dry-run --Werror $(call unchecked,.clang-format) && touch $@

# It gets no precompiled header, and so notices a source that lacks an include of its own.
TIDY_SETTINGS = .clang-tidy lint.mk
untidied = $(call unchecked,$(TIDY_SETTINGS))
tidy = grep -h '' $(untidied:=.warnings) >&2; none=$$?; \
	clang-tidy --quiet $(patsubst $(BUILD:./%=%)/obj/%.o,%.c,$(untidied)) -- $(LANGUAGE_FLAGS) \
		$(CPPFLAGS) $(ANALYZER) -fno-caret-diagnostics && test $$none = 1 && touch $@

$(BUILD)/lint/%.c.tidied: $(BUILD)/obj/%.o $(TIDY_SETTINGS)
	$(call step,tidy,$*.c) $(tidy)

$(foreach folder,$(FOLDERS),$(eval $(BUILD)/lint/$(folder)tidied: \
	$(call objects,$(filter-out $(ALONE),$(wildcard $(folder)*.c)))))
$(FOLDERS:%=$(BUILD)/lint/%tidied): $(BUILD)/lint/%/tidied: $(TIDY_SETTINGS)
	$(call step,tidy,$*) $(tidy)

format: need-lint
	@clang-format -i $(C_FILES)
	@scripts/web-tools; cd web; node_modules/.bin/prettier --write --log-level warn . && \
		node write-schemas.js >schemas.json
