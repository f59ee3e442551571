# Builds the stand-in for one CUDA release. scripts/on-standin-gpu runs this, under a lock.
MAJOR := 12
TARGET := ../../target/standin
OUT := $(TARGET)/cuda-$(MAJOR)
# on-standin-gpu links $(TARGET)/nvidia to the cache that get-nvidia-headers fills.
SDK := nvidia/cuda-$(MAJOR)/targets/x86_64-linux
headers = $(TARGET)/nvidia/cuda-$(1)/targets/x86_64-linux/include
INCLUDE := $(call headers,$(MAJOR))

# NVIDIA's signatures have many parameters that a stand-in has no use for.
CFLAGS := -std=gnu11 -O2 -g1 -D_GNU_SOURCE -Wall -Wextra -Werror -Wno-unused-parameter -I. -I$(OUT)
JAVA_HOME ?= $(realpath $(dir $(realpath $(shell command -v javac)))..)
JNI = -isystem '$(JAVA_HOME)/include' -isystem '$(JAVA_HOME)/include/linux'
COMMON := Makefile $(wildcard */*.h) $(TARGET)/nvidia/cuda-$(MAJOR)/installed
MACHINE := $(OUT)/driver/libstandin_machine.so
DRIVER := $(OUT)/driver/libcuda.so.1
RUNTIME := $(OUT)/driver/libcudart.so.12

# As with NVIDIA's own, no library is ever unloaded.
link = gcc $(CFLAGS) -isystem $(call headers,$(1)) -shared -fPIC -pthread -o $@ $(filter %.c %.so %.so.1 %.so.12,$^) \
  -lm -ldl -Wl,-soname,$(@F),-Bsymbolic-functions,-z,defs,-z,nodelete,-rpath,'$$ORIGIN/../driver'
LINK = $(call link,$(MAJOR))
# What sits on the runtime is a program of CUDA 12, whatever the driver and CUPTI are.
LINK_ON_RUNTIME = $(call link,12)
# NVIDIA's libraries give their symbols the library's name as a version, and programs import them so.
VERSIONED := -Wl,--default-symver
STUBS = { echo '\#define NOT_SUPPORTED $(1)'; echo '\#include "tools/stub.h"'; sort -u | sed 's/.*/STUB(&)/'; } >$@

.DELETE_ON_ERROR:
.PHONY: all
all: $(DRIVER) $(OUT)/cupti/libcupti.so.$(MAJOR) $(OUT)/nvml/libnvidia-ml.so.1

$(OUT)/driver $(OUT)/cupti $(OUT)/nvml $(OUT)/cudf $(OUT)/bin:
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

$(OUT)/driver/libstandin_runtime.so: $(wildcard runtime/*.c) $(RUNTIME) $(MACHINE)
	$(LINK_ON_RUNTIME) $(JNI)

RUNTIMES := $(sort 12 $(MAJOR))
.SECONDARY: $(foreach major,$(RUNTIMES),$(OUT)/cudart_stubs_$(major).c $(OUT)/cudart_errors_$(major).c)
all: $(RUNTIMES:%=$(OUT)/driver/libcudart.so.%)
$(OUT)/driver/libcudart.so.%: $(wildcard cudart/*.c) $(OUT)/cudart_stubs_%.c $(OUT)/cudart_errors_%.c \
    $(DRIVER) $(MACHINE)
	$(call link,$*) $(VERSIONED) -Wno-deprecated-declarations

# CUPTI's list of the runtime's functions lacks these.
UNTRACED := cudaGetExportTable __cudaInitModule __cudaLaunchKernel_ptsz __cudaRegisterHostVar \
  __cudaRegisterManagedVar __cudaRegisterUnifiedTable
$(OUT)/cudart_stubs_%.c: $(MACHINE)
	{ printf '%s\n' $(UNTRACED); \
	  sed -nE 's/^ *CUPTI_RUNTIME_TRACE_CBID_(cuda\w+)_v[0-9]+ .*/\1/p' $(call headers,$*)/cupti_runtime_cbid.h; } | \
	  $(call STUBS,801)

$(OUT)/cudart_errors_%.c: $(MACHINE)
	{ echo '#include "cudart/cudart.h"'; echo 'const struct error_name error_names[] = {'; \
	  sed -nE 's/^ *(cudaSuccess|cudaError\w+) *=.*/{\1, "\1"},/p' $(call headers,$*)/driver_types.h; echo '{0}};'; } >$@

# DJL asks for the name without a version.
all: $(OUT)/driver/libcudart.so
$(OUT)/driver/libcudart.so: | $(OUT)/driver/libcudart.so.$(MAJOR)
	ln -sf libcudart.so.$(MAJOR) $@

all: $(OUT)/driver/libcublas.so.11 $(OUT)/driver/libcublas.so.12
$(OUT)/driver/libcublas.so.%: cublas/cublas.c cublas/unsupported.c $(RUNTIME)
	$(LINK_ON_RUNTIME) $(VERSIONED)

all: $(OUT)/driver/libcublasLt.so.12
$(OUT)/driver/libcublasLt.so.12: cublas/lt.c $(COMMON) | $(OUT)/driver
	$(LINK_ON_RUNTIME) $(VERSIONED)

all: $(OUT)/driver/libcurand.so.10
$(OUT)/driver/libcurand.so.10: curand/curand.c $(RUNTIME)
	$(LINK_ON_RUNTIME) $(VERSIONED)

all: $(OUT)/driver/libstandin_framework.so
$(OUT)/driver/libstandin_framework.so: framework/framework.c $(RUNTIME)
	$(LINK_ON_RUNTIME) $(JNI)

# cuDF loads both from the folder that a property names. The second has no code.
all: $(OUT)/cudf/libcudf.so $(OUT)/cudf/libcudfjni.so
$(OUT)/cudf/libcudf.so: cudf/cudf.c $(RUNTIME) | $(OUT)/cudf
	$(LINK_ON_RUNTIME) $(JNI)
$(OUT)/cudf/libcudfjni.so: $(OUT)/cudf/libcudf.so
	$(LINK_ON_RUNTIME)

all: $(OUT)/bin/standin-offsets
$(OUT)/bin/standin-offsets: tools/offsets.c $(COMMON) | $(OUT)/bin
	gcc $(CFLAGS) -isystem $(INCLUDE) -o $@ $<
