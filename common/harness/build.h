// What only make knows about this program. common.mk writes the definition of `this_build`.
#pragma once

#include <vector>

struct RungFile {
  const char* path;   // ends in <problem folder>/<stem>.cu
  const char* needs;  // the words of its NEEDS line, separated by spaces
  const char* unmet;  // the first need that kept it out of this build, or "" if it is compiled in
};

struct Build {
  const char* version;
  const char* toolkit;  // such as "CUDA 13.0.88", or the host compiler for the emulator
  const char* flags;    // those that the rungs were compiled with
  std::vector<RungFile> rungs;
};

extern const Build this_build;
