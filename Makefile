# The front door. CMake does the building; see README.md.
BUILD ?= build
PREFIX ?= /usr/local
LLVM_MAJOR ?= 19
JOBS ?= $(shell nproc)

CTEST = ctest --test-dir "$(BUILD)" --output-on-failure --no-tests=error -j $(JOBS)
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING -ULLVM_DIR -DLLVM_MAJOR=$(LLVM_MAJOR)

.PHONY: all demo test-programs test test-all lint format install uninstall deb clean

all:
	@scripts/install-packages
	@$(CONFIGURE) -B "$(BUILD)" >/dev/null
	cmake --build "$(BUILD)" -j $(JOBS) --target product

demo: all
	scripts/demo "$(BUILD)/bin/lockgap"

test-programs:
	@scripts/install-packages test
	@$(CONFIGURE) -B "$(BUILD)" >/dev/null
	cmake --build "$(BUILD)" -j $(JOBS)

test: test-programs
	$(CTEST) --label-exclude slow

test-all: test-programs
	@scripts/install-packages test-all
	$(CTEST) --label-exclude check
	scripts/test-sanitized "$(BUILD)"

# clang-tidy wants a compile command for each file, not for each unit.
lint: all
	@scripts/install-packages lint
	@$(CONFIGURE) -B "$(BUILD)/lint" -DUNITY=OFF >/dev/null
	scripts/lint "$(BUILD)"

format:
	@scripts/install-packages lint
	scripts/lint --fix-format

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/lockgap lib/lockgap share/doc/lockgap \
		share/man/man1/lockgap.1 share/bash-completion/completions/lockgap

deb: all
	@scripts/install-packages deb
	scripts/make-deb "$(BUILD)"

clean:
	rm -rf "$(BUILD)"
