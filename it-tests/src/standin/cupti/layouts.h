// The newest struct of each record, which is the one that the real libcupti of the same release writes.
#pragma once

#include <cupti.h>

#if CUPTI_API_VERSION >= 130100
typedef CUpti_ActivityKernel11 kernel_record;
typedef CUpti_ActivityMemcpy6 copy_record;
typedef CUpti_ActivitySynchronization2 synchronization_record;
typedef CUpti_ActivityContext4 context_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivitySynchronization synchronization_record;
typedef CUpti_ActivityContext3 context_record;
#endif

typedef CUpti_ActivityMemcpyPtoP4 peer_copy_record;
typedef CUpti_ActivityMemset4 fill_record;
typedef CUpti_ActivityMemory4 memory_record;
typedef CUpti_ActivityAPI api_record;
typedef CUpti_ActivityExternalCorrelation external_record;
typedef CUpti_ActivityDevice5 device_record;
