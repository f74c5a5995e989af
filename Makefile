# The front door. CMake does the building; see README.md.
BUILD ?= build
PREFIX ?= /usr/local
LLVM_MAJOR ?= 19
JOBS ?= $(shell nproc)

CTEST = ctest --test-dir "$(BUILD)" --output-on-failure --no-tests=error -j $(JOBS)

.PHONY: all packages configure demo test test-all lint format install uninstall deb clean

all: configure
	cmake --build "$(BUILD)" -j $(JOBS)

packages:
	@scripts/install-packages

configure: packages
	@cmake -S . -B "$(BUILD)" -G Ninja --log-level=WARNING -ULLVM_DIR -DLLVM_MAJOR=$(LLVM_MAJOR) >/dev/null

demo: all
	scripts/demo "$(BUILD)/bin/lockgap"

test: all
	@scripts/install-packages test
	$(CTEST) --label-exclude slow

test-all: all
	@scripts/install-packages test-all
	$(CTEST) --label-exclude check
	scripts/test-sanitized "$(BUILD)"

lint: all
	@scripts/install-packages lint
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
