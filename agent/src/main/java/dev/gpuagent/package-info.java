/**
 * The only classes that the program can see. The rest of the jar loads in a private class loader.
 */
@NullMarked
package dev.gpuagent;

import org.jspecify.annotations.NullMarked;
