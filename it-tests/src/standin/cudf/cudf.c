// The native side of as much of cuDF as adds two columns of ints. Its pool is one block, whose bytes it never reuses.
#include <jni.h>
#include <stdlib.h>

#include "cudart/kernels.h"

#define NATIVE(type, name, ...) \
  JNIEXPORT type JNICALL Java_ai_rapids_cudf_##name(JNIEnv *env, jclass class, ##__VA_ARGS__)

enum { INT32 = 3 };

// A view has the same fields.
struct column {
  void *data;
  jint rows;
};

KERNEL(add, "cudf_add")

static char *pool;
static size_t pool_bytes, pool_used;

static void *allocate(size_t bytes) {
  void *memory = NULL;
  if (!pool) {
    cudaMalloc(&memory, bytes);
    return memory;
  }
  pool_used = (pool_used + bytes > pool_bytes ? 0 : pool_used) + bytes;
  return pool + pool_used - bytes;
}

static void release(void *memory) {
  if (!pool) cudaFree(memory);
}

static jlong new_column(void *data, jint rows) {
  struct column *column = malloc(sizeof *column);
  *column = (struct column){data, rows};
  return (jlong)column;
}

// cudf::column::alloc_size()
JNIEXPORT size_t column_bytes(const struct column *column) __asm__("_ZNK4cudf6column10alloc_sizeEv");
size_t column_bytes(const struct column *column) { return column->rows * sizeof(jint); }

// NOLINTBEGIN(misc-unused-parameters): the signatures are given.
NATIVE(jlong, Rmm_newPoolMemoryResource, jlong upstream, jlong bytes, jlong most) {
  pool_bytes = bytes;
  cudaMalloc((void **)&pool, bytes);
  return 1;
}

NATIVE(jlong, Rmm_allocInternal, jlong bytes, jlong stream) { return (jlong)allocate(bytes); }
NATIVE(void, Rmm_free, jlong memory, jlong bytes, jlong stream) { release((void *)memory); }

NATIVE(jlong, ColumnView_binaryOpVV, struct column *left, jlong right, jint operation, jint type, jint scale) {
  void *sum = allocate(column_bytes(left));
  kernel_launch(add, NULL);
  return new_column(sum, left->rows);
}

NATIVE(void, ColumnVector_deleteCudfColumn, struct column *column) {
  release(column->data);
  free(column);
}

NATIVE(jlong, ColumnView_makeCudfColumnView, jint type, jint scale, void *data, jlong bytes, jlong offsets, jlong valid,
       jint nulls, jint rows, jlongArray children) {
  return new_column(data, rows);
}

NATIVE(jlong, ColumnVector_getNativeColumnView, struct column *column) { return new_column(column->data, column->rows); }
NATIVE(void, ColumnView_deleteColumnView, struct column *view) { free(view); }
NATIVE(jint, ColumnView_getNativeRowCount, struct column *view) { return view->rows; }
NATIVE(jint, ColumnView_getNativeTypeId, jlong view) { return INT32; }

// These have nothing to do or to tell.
#define GIVES(value, name) NATIVE(jlong, name) { return value; }
GIVES(1, Rmm_newCudaMemoryResource)
GIVES(1, Rmm_newTrackingResourceAdaptor)
GIVES(0, Rmm_setCurrentDeviceResourceInternal)
GIVES(0, Rmm_initDefaultCudaDevice)
GIVES(0, Cuda_getDevice)
GIVES(0, ColumnView_getNativeTypeScale)
GIVES(0, ColumnView_getNativeNullCount)
GIVES(0, Cuda_isPtdsEnabled)
GIVES(0, Cuda_memcpyOnStream)
GIVES(0, ColumnView_getNativeDataAddress)
GIVES(0, ColumnView_getNativeValidityAddress)
GIVES(0, ColumnView_getNativeOffsetsAddress)
// NOLINTEND(misc-unused-parameters)
