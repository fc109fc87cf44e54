// Loaded with LD_PRELOAD, this makes events report no time, as a simulator's do.
extern "C" int cudaEventElapsedTime(float* milliseconds, void* /*start*/, void* /*stop*/) {
  *milliseconds = 0;
  return 0;
}
