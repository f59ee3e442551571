# Builds the stand-in for one CUDA release. scripts/on-standin-gpu runs this, under a lock.
MAJOR := 12
TARGET := ../../target/standin
OUT := $(TARGET)/cuda-$(MAJOR)
# on-standin-gpu links $(TARGET)/nvidia to the cache that get-nvidia-headers fills.
SDK := nvidia/cuda-$(MAJOR)/targets/x86_64-linux
INCLUDE := $(TARGET)/$(SDK)/include

# NVIDIA's signatures have many parameters that a stand-in has no use for.
CFLAGS := -std=gnu11 -O2 -g1 -D_GNU_SOURCE -Wall -Wextra -Werror -Wno-unused-parameter -I. -I$(OUT) -isystem $(INCLUDE)
JAVA_HOME ?= $(realpath $(dir $(realpath $(shell command -v javac)))..)
JNI = -isystem '$(JAVA_HOME)/include' -isystem '$(JAVA_HOME)/include/linux'
COMMON := Makefile $(wildcard */*.h) $(TARGET)/nvidia/cuda-$(MAJOR)/installed
MACHINE := $(OUT)/driver/libstandin_machine.so
DRIVER := $(OUT)/driver/libcuda.so.1

# As with NVIDIA's own, no library is ever unloaded.
LINK = gcc $(CFLAGS) -shared -fPIC -pthread -o $@ $(filter %.c %.so %.so.1,$^) -lm -ldl \
  -Wl,-soname,$(@F),-Bsymbolic-functions,-z,defs,-z,nodelete,-rpath,'$$ORIGIN/../driver'
STUBS = { echo '\#define NOT_SUPPORTED $(1)'; echo '\#include "tools/stub.h"'; sort -u | sed 's/.*/STUB(&)/'; } >$@

.DELETE_ON_ERROR:
.PHONY: all
all: $(DRIVER) $(OUT)/cupti/libcupti.so.$(MAJOR) $(OUT)/nvml/libnvidia-ml.so.1

$(OUT)/driver $(OUT)/cupti $(OUT)/nvml $(OUT)/bin:
	mkdir -p $@

$(TARGET)/check-scenario: tools/check-scenario.c machine/scenario.c machine/scenario.h Makefile
	gcc $(CFLAGS) -o $@ $(filter %.c,$^) -lm

$(MACHINE): $(wildcard machine/*.c) $(COMMON) | $(OUT)/driver
	$(LINK)

$(OUT)/cuda_results.inc: $(MACHINE)
	sed -nE 's/^ *(CUDA_(SUCCESS|ERROR_\w+)) *=.*/RESULT(\1)/p' $(INCLUDE)/cuda.h >$@

# Unlike cuda.h, CUPTI's list has every version of every driver function.
$(OUT)/driver_stubs.c: $(MACHINE)
	sed -nE 's/^ *CUPTI_DRIVER_TRACE_CBID_(cu\w+).*/\1/p' $(INCLUDE)/cupti_driver_cbid.h | $(call STUBS,801)

$(OUT)/cupti_stubs.c: $(MACHINE)
	sed -nE 's/.*CUPTIAPI +(cupti\w+) *\(.*/\1/p' $(INCLUDE)/cupti*.h | $(call STUBS,27)

$(OUT)/nvml_stubs.c: $(MACHINE)
	sed -nE 's/.*DECLDIR +(nvml\w+) *\(.*/\1/p' $(INCLUDE)/nvml.h | $(call STUBS,3)

$(DRIVER): $(wildcard driver/*.c) $(OUT)/driver_stubs.c $(OUT)/cuda_results.inc $(MACHINE)
	$(LINK)

$(OUT)/cupti/libcupti.so.$(MAJOR): $(wildcard cupti/*.c) $(OUT)/cupti_stubs.c $(MACHINE) | $(OUT)/cupti
	$(LINK) -DREAL_CUPTI='"$$ORIGIN/../../$(SDK)/lib/$(@F)"'

$(OUT)/nvml/libnvidia-ml.so.1: $(wildcard nvml/*.c) $(OUT)/nvml_stubs.c $(MACHINE) | $(OUT)/nvml
	$(LINK) -Wno-deprecated-declarations

# LWJGL asks for the name without a version.
all: $(OUT)/driver/libcuda.so
$(OUT)/driver/libcuda.so: | $(DRIVER)
	ln -sf libcuda.so.1 $@

# JNvrtc runs NVIDIA's real compiler, which needs no GPU.
all: $(OUT)/driver/libnvrtc.so.12
$(OUT)/driver/libnvrtc.so.12: | $(OUT)/driver
	cd $(@D) && ln -sf ../../nvidia/cuda-12/targets/x86_64-linux/lib/libnvrtc*.so.* .

# JCuda looks on the library path before it unpacks the library from its jar.
all: $(foreach version,11.8.0 12.6.0,$(OUT)/driver/libJCudaRuntime-$(version)-linux-x86_64.so)
$(OUT)/driver/libJCudaRuntime-%.so: | $(OUT)/driver/libstandin_runtime.so
	ln -sf libstandin_runtime.so $@

$(OUT)/runtime_errors.inc: $(MACHINE)
	sed -nE 's/^ *(cudaSuccess|cudaError\w+) *=.*/ERROR(\1)/p' $(INCLUDE)/driver_types.h >$@

$(OUT)/driver/libstandin_runtime.so: $(wildcard runtime/*.c) $(OUT)/runtime_errors.inc $(DRIVER) $(MACHINE)
	$(LINK) $(JNI)

# JCublas imports symbols whose version is the library's name.
all: $(OUT)/driver/libcublas.so.11 $(OUT)/driver/libcublas.so.12
$(OUT)/driver/libcublas.so.%: cublas/cublas.c $(DRIVER) $(MACHINE)
	$(LINK) -Wl,--default-symver

all: $(OUT)/driver/libstandin_framework.so
$(OUT)/driver/libstandin_framework.so: framework/framework.c $(DRIVER) $(MACHINE)
	$(LINK) $(JNI)

all: $(OUT)/bin/standin-offsets
$(OUT)/bin/standin-offsets: tools/offsets.c $(COMMON) | $(OUT)/bin
	gcc $(CFLAGS) -o $@ $<
