// The facts of NVIDIA's deviceQuery, under its labels, which people search for and scripts parse.
#pragma once

#include <cstdio>
#include <string>

#include "../common/basics/find_gpu.h"
#include "gpu.h"
#include "print_row.h"

inline void print_cores(const Gpu& gpu) {
  const int sms = gpu.multiProcessorCount, cores = gpu.cores_per_sm();
  if (cores == 0) {
    std::printf("  (%03d) Multiprocessors, CUDA Cores/MP:          unknown for capability %d.%d\n", sms,
                gpu.major, gpu.minor);
  } else {
    std::printf("  (%03d) Multiprocessors, (%03d) CUDA Cores/MP:    %d CUDA Cores\n", sms, cores,
                sms * cores);
  }
}

inline void print_hardware(const Gpu& gpu) {
  const CudaVersions versions = cuda_versions();
  std::printf("\nDevice %d: \"%s\"\n", gpu.number, gpu.name);
  print_row("CUDA Driver Version / Runtime Version", "%s / %s", version_text(versions.driver).c_str(),
            version_text(versions.runtime).c_str());
  print_row("CUDA Capability Major/Minor version number:", "%d.%d", gpu.major, gpu.minor);
  print_row("Total amount of global memory:", "%.0f MBytes (%zu bytes)",
            static_cast<double>(gpu.totalGlobalMem) / (1 << 20), gpu.totalGlobalMem);
  print_cores(gpu);
  print_row("GPU Max Clock rate:", "%.0f MHz (%.2f GHz)", gpu.core_mhz(), gpu.core_mhz() / 1e3);
  print_row("Memory Clock rate:", "%.0f Mhz", gpu.memory_mhz());
  print_row("Memory Bus Width:", "%d-bit", gpu.memoryBusWidth);
  print_row("L2 Cache Size:", "%d bytes", gpu.l2CacheSize);
  print_row("Maximum Texture Dimension Size (x,y,z)", "1D=(%d), 2D=(%d, %d), 3D=(%d, %d, %d)",
            gpu.maxTexture1D, gpu.maxTexture2D[0], gpu.maxTexture2D[1], gpu.maxTexture3D[0],
            gpu.maxTexture3D[1], gpu.maxTexture3D[2]);
  print_row("Maximum Layered 1D Texture Size, (num) layers", "1D=(%d), %d layers", gpu.maxTexture1DLayered[0],
            gpu.maxTexture1DLayered[1]);
  print_row("Maximum Layered 2D Texture Size, (num) layers", "2D=(%d, %d), %d layers",
            gpu.maxTexture2DLayered[0], gpu.maxTexture2DLayered[1], gpu.maxTexture2DLayered[2]);
  print_row("Total amount of constant memory:", "%zu bytes", gpu.totalConstMem);
}

inline const char* compute_mode(const Gpu& gpu) {
  switch (gpu.attribute(cudaDevAttrComputeMode)) {
    case cudaComputeModeDefault:
      return "Default (multiple host threads can use ::cudaSetDevice() with device simultaneously)";
    case cudaComputeModeProhibited: return "Prohibited (no process may use this device)";
    default: return "Exclusive Process (one process at a time may use this device)";
  }
}

// CUDA 13 dropped this kind of launch and its attribute's name. Drivers that still know it answer to its
// number.
inline int multi_device_launch(const Gpu& gpu) {
  int supported = 0;
  if (cudaDeviceGetAttribute(&supported, static_cast<cudaDeviceAttr>(96), gpu.number) != cudaSuccess) {
    cudaGetLastError();  // or the next launch would be blamed
  }
  return supported;
}

inline void print_features(const Gpu& gpu) {
  const auto flag = [](const char* label, int value) { print_row(label, "%s", yes_or_no(value)); };
  print_row("Maximum memory pitch:", "%zu bytes", gpu.memPitch);
  print_row("Texture alignment:", "%zu bytes", gpu.textureAlignment);
  print_row("Concurrent copy and kernel execution:", "%s with %d copy engine(s)",
            yes_or_no(gpu.asyncEngineCount), gpu.asyncEngineCount);
  flag("Run time limit on kernels:", gpu.attribute(cudaDevAttrKernelExecTimeout));
  flag("Integrated GPU sharing Host Memory:", gpu.integrated);
  flag("Support host page-locked memory mapping:", gpu.canMapHostMemory);
  flag("Alignment requirement for Surfaces:", gpu.surfaceAlignment != 0 ? 1 : 0);
  print_row("Device has ECC support:", "%s", gpu.ECCEnabled != 0 ? "Enabled" : "Disabled");
#ifdef _WIN32
  print_row("CUDA Device Driver Mode (TCC or WDDM):", "%s", gpu.tccDriver != 0 ? "TCC" : "WDDM");
#endif
  flag("Device supports Unified Addressing (UVA):", gpu.unifiedAddressing);
  flag("Device supports Managed Memory:", gpu.managedMemory);
  flag("Device supports Compute Preemption:", gpu.computePreemptionSupported);
  flag("Supports Cooperative Kernel Launch:", gpu.cooperativeLaunch);
  flag("Supports MultiDevice Co-op Kernel Launch:", multi_device_launch(gpu));
  print_row("Device PCI Domain ID / Bus ID / location ID:", "%d / %d / %d", gpu.pciDomainID, gpu.pciBusID,
            gpu.pciDeviceID);
  std::printf("  Compute Mode:\n     < %s >\n", compute_mode(gpu));
}

// Whether one GPU can read another's memory directly.
inline void print_peer_access(int count) {
  if (count > 1) std::puts("");
  for (int from = 0; from < count; ++from) {
    for (int to = 0; to < count; ++to) {
      if (from == to) continue;
      int possible = 0;
      CUDA_CHECK(cudaDeviceCanAccessPeer(&possible, from, to));
      std::printf("> Peer access from %s (GPU%d) -> %s (GPU%d) : %s\n", Gpu(from).name, from, Gpu(to).name,
                  to, yes_or_no(possible));
    }
  }
}

inline void print_summary(int count) {
  const CudaVersions versions = cuda_versions();
  std::printf(
      "\ndeviceQuery, CUDA Driver = CUDART, CUDA Driver Version = %s, CUDA Runtime Version = %s, NumDevs = "
      "%d\n",
      version_text(versions.driver).c_str(), version_text(versions.runtime).c_str(), count);
}
