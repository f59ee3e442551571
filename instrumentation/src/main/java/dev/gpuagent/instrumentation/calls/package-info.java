/** What happens around one intercepted call, whichever binding it belongs to. */
@NullMarked
package dev.gpuagent.instrumentation.calls;

import org.jspecify.annotations.NullMarked;
