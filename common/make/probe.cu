// Prints why a CUDA build could not run on this machine, or nothing if it could. make asks before it builds.
#include <cstdio>

#include "basics/find_gpu.h"

int main() {
  try {
    use_gpu(0);
  } catch (const std::exception& obstacle) {
    std::puts(obstacle.what());
  }
}
