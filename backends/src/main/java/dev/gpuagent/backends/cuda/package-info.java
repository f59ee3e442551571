/** Times CUDA work with CUPTI's activity records, or with CUDA events where CUPTI cannot be had. */
@NullMarked
package dev.gpuagent.backends.cuda;

import org.jspecify.annotations.NullMarked;
