# Short names for CMake's presets. Every target but the first installs the Debian or Ubuntu packages it lacks.
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

BUILD_PACKAGES = gcc libc6-dev cmake libhdf5-dev liblz4-dev zlib1g-dev libcairo2-dev fonts-dejavu-core libjansson-dev
BUILD_PACKAGES += libcfitsio-dev liblzf-dev libmd-dev
BUILD_PACKAGES += g++ casacore-dev libopenmpi-dev openmpi-bin
DEB_PACKAGES = dpkg-dev file
TEST_PACKAGES = $(BUILD_PACKAGES) g++ libcmocka-dev libfftw3-dev python3 python3-numpy python3-h5py bitshuffle
TEST_PACKAGES += python3-astropy python3-casacore wsclean locales golly iproute2
TEST_PACKAGES += $(DEB_PACKAGES) pkg-config groff-base
PYTHON_PACKAGES = python3-venv python3-dev
LINT_PACKAGES = $(TEST_PACKAGES) $(PYTHON_PACKAGES) clang-format clang-tidy doxygen

C_FILES = $(shell find include src tests bench examples python -name '*.[ch]' -o -name '*.cpp')
# The Python package needs 3.11 or later.
PYTHON ?= /usr/bin/python3
VENV = build/venv
# GCC's sanitizers cannot start under the wider address randomisation of recent kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)
CTEST = ctest --output-on-failure --no-tests=error --timeout 900 --parallel $(JOBS)

.PHONY: all demo packages test python deb portability reference downstream sanitize asan tsan fuzz lint lint-c lint-rest bench clean

all:
	cmake --preset release $(CMAKE_FLAGS)
	cmake --build build --parallel $(JOBS)

demo:
	@scripts/need $(BUILD_PACKAGES)
	@$(MAKE) all
	examples/demo.sh

packages:
	@scripts/need $(LINT_PACKAGES) clang ninja-build
	@scripts/need libclang-rt-dev

test:
	@scripts/need $(TEST_PACKAGES)
	@$(MAKE) all CMAKE_FLAGS="-DANYSIZE_TESTS=ON $(CMAKE_FLAGS)"
	$(CTEST) --test-dir build
	@$(MAKE) python
	tests/python/run $(VENV)/bin/python build
	tests/install/run $(VENV)/bin/python build wheel

# Makes a wheel in build/wheel, without compiling the libraries again, and installs it into build/venv.
python: $(VENV)/requirements.txt
	@scripts/need $(BUILD_PACKAGES)
	@$(MAKE) all
	rm -rf build/wheel
	$(VENV)/bin/pip wheel --quiet --no-deps --no-build-isolation --wheel-dir build/wheel \
		--config-settings=cmake.define.ANYSIZE_BUILD=$(CURDIR)/build .
	$(VENV)/bin/pip install --quiet --no-deps --force-reinstall build/wheel/*.whl

$(VENV)/requirements.txt: tests/python/requirements.txt
	@scripts/need $(PYTHON_PACKAGES)
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --no-compile --requirement $<
	cp $< $@

deb:
	@scripts/need $(BUILD_PACKAGES) $(DEB_PACKAGES)
	@$(MAKE) all
	rm -rf build/packages
	cpack --config build/CPackConfig.cmake

# Other compilers, processors and systems. It is too slow for CI, and CHECKS=clang picks one.
portability:
	@scripts/need $(TEST_PACKAGES) $(PYTHON_PACKAGES)
	JOBS=$(JOBS) PYTHON=$(PYTHON) tests/install/portability/run $(CHECKS)

downstream: build/downstream/requirements.txt
	@scripts/need $(BUILD_PACKAGES)
	@$(MAKE) all
	tests/downstream/run build/downstream/bin/python build/bin/anysize

build/downstream/requirements.txt: tests/downstream/requirements.txt
	@scripts/need python3-venv
	/usr/bin/python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --no-deps --no-compile --requirement $<
	cp $< $@

sanitize: asan tsan

asan tsan:
	@scripts/need $(TEST_PACKAGES)
	cmake --preset $@ $(CMAKE_FLAGS)
	cmake --build build/$@ --parallel $(JOBS)
	$(FIXED_ADDRESSES) $(CTEST) --test-dir build/$@

# FUZZ_FLAGS=-max_total_time=600 makes a long run of the short, seeded one.
fuzz:
	@scripts/need $(TEST_PACKAGES) clang
	@scripts/need libclang-rt-dev
	cmake --preset fuzz
	cmake --build build/fuzz --parallel $(JOBS) --target fuzzers
	$(FIXED_ADDRESSES) tests/fuzz/run build/fuzz $(FUZZ_FLAGS)

reference: python
	@scripts/need doxygen
	scripts/reference/run $(VENV)/bin/python build/reference

lint: lint-rest lint-c

# It shares no folder with the other targets, so it can run beside them. Each file has a process to itself, since
# the analyser keeps pointers into the first file that it reads, and then reports at random in the others.
lint-c:
	@scripts/need $(LINT_PACKAGES)
	@clang-format --dry-run --Werror $(C_FILES)
	cmake --preset lint -DPython_EXECUTABLE=$(PYTHON) >/dev/null
	@printf '%s\n' $(filter %.c %.cpp,$(C_FILES)) | xargs -P $(JOBS) -n 1 scripts/tidy -p build/lint

lint-rest: $(VENV)/requirements.txt
	@scripts/need $(LINT_PACKAGES)
	$(VENV)/bin/ruff check --no-cache .
	$(VENV)/bin/ruff format --no-cache --check .
	$(VENV)/bin/mypy
	@$(MAKE) all CMAKE_FLAGS="-DANYSIZE_TESTS=ON $(CMAKE_FLAGS)"
	scripts/lint-kernels

bench:
	@scripts/need $(TEST_PACKAGES) python3-matplotlib
	@$(MAKE) all CMAKE_FLAGS="-DANYSIZE_BENCH=ON $(CMAKE_FLAGS)"
	@$(MAKE) python
	bench/run

clean:
	rm -rf build
