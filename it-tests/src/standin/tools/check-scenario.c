// Rejects a bad scenario before the command starts, rather than from inside its JVM. For a good one it prints the
// CUDA major version and the folders of the libraries that are present.
#include <stdio.h>

#include "machine/scenario.h"

int main(int count, char **arguments) {
  if (count > 1) scenario_read(arguments[1]);
  printf("%d driver%s%s\n", scenario.cuda_major, scenario.cupti.absent ? "" : " cupti",
         scenario.nvml.absent ? "" : " nvml");
  return 0;
}
