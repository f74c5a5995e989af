# The front door. CMake does the building; see README.md.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

CTEST = ctest --test-dir "$(BUILD)" --output-on-failure --no-tests=error -j $(JOBS)

.PHONY: all packages configure demo test test-all lint format install clean

all: configure
	cmake --build "$(BUILD)" -j $(JOBS)

packages:
	@scripts/install-packages

configure: packages
	@cmake -S . -B "$(BUILD)" -G Ninja --log-level=WARNING >/dev/null

demo: all
	scripts/demo "$(BUILD)/bin/lockgap"

test: all
	$(CTEST) --label-exclude slow

test-all: all
	$(CTEST)

lint: all
	scripts/lint "$(BUILD)"

format:
	scripts/lint --fix-format

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

clean:
	rm -rf "$(BUILD)"
