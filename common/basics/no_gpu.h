// Why no GPU can be used, and what to do about it. CUDA's own words rarely say: it gives one and the same
// error for an old driver and for none at all.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

class NoGpu : public std::runtime_error {
 public:
  static constexpr int exit_status = 3;

  NoGpu(const std::string& diagnosis, const std::string& next_step)
      : std::runtime_error("No usable GPU: " + diagnosis + "\n" + next_step) {}
};

// As CUDA counts them: 12040 is 12.4. The driver's is the newest CUDA that it supports, or 0 if there is
// none.
struct CudaVersions {
  int driver = 0;
  int runtime = 0;
};

inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

inline std::string emulator_advice() { return "`make run BACKEND=cpu` runs on the CPU emulator instead."; }

inline std::string install_toolkit_advice(const std::string& version) {
  return "`conda create -n cuda -c conda-forge cuda-toolkit=" + version + "` installs it without root";
}

// For when the runtime lists no devices. `visible` is CUDA_VISIBLE_DEVICES, or null if that is not set.
inline NoGpu explain_no_devices(cudaError_t error, CudaVersions versions, const char* visible) {
  if (versions.driver == 0 && (error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary)) {
    return {
        "no NVIDIA driver is installed.",
        "With an NVIDIA card, install its driver (for WSL2, in Windows). On a cluster, ask for a GPU node:\n"
        "`make run LAUNCH='srun --gres=gpu:1'`. With no card, " +
            emulator_advice()};
  }
  if (error == cudaErrorInsufficientDriver) {
    const std::string supported = version_text(versions.driver);
    return {"the driver is too old: it supports CUDA " + supported +
                ", and this program was built with CUDA " + version_text(versions.runtime) + ".",
            versions.driver < 12000 ? "Update the driver. Meanwhile " + emulator_advice()
                                    : "Update the driver, or build with CUDA " + supported + ":\n" +
                                          install_toolkit_advice(supported) + "."};
  }
  if (error == cudaErrorSystemDriverMismatch) {
    return {"the driver's library and its kernel module differ in version, as happens after an update.",
            "Restart the machine."};
  }
  if (visible != nullptr && (error == cudaErrorNoDevice || error == cudaErrorInvalidDevice)) {
    return {"CUDA_VISIBLE_DEVICES is set to '" + std::string(visible) + "', which hides every GPU.",
            "Run `unset CUDA_VISIBLE_DEVICES`, or in a Slurm job ask for a GPU with --gres=gpu:1."};
  }
  return {
      std::string("the driver offers no GPU: ") + cudaGetErrorString(error) + ".",
      "See whether `nvidia-smi` lists one; a container needs `--gpus all`.\nMeanwhile " + emulator_advice()};
}

inline NoGpu explain_no_such_device(int device, int count) {
  return {"there is no device " + std::to_string(device) + ".",
          count == 1 ? "The only one is device 0." : "Choose from 0 to " + std::to_string(count - 1) + "."};
}

// For when a GPU is there but does not take this program's kernels. An architecture such as sm_86 is 86.
inline NoGpu explain_refusal(cudaError_t error, CudaVersions versions, const std::string& name, int gpu_arch,
                             int built_arch) {
  const std::string arch = "sm_" + std::to_string(gpu_arch);
  const std::string gpu = name + " (" + arch + ")";
  const std::string toolkit = "CUDA " + version_text(versions.runtime);
  const std::string rebuild = "Rebuild for this GPU: `make ARCH=" + arch + "`.";
  if (gpu_arch < 50) return {gpu + " is too old for CUDA 12 and later.", emulator_advice()};
  if (gpu_arch < 75 && versions.runtime >= 13000) {
    return {gpu + " needs CUDA 12. This program was built with " + toolkit + ", which starts at sm_75.",
            install_toolkit_advice("12") + "; then `conda activate cuda` and `make`.\nMeanwhile " +
                emulator_advice()};
  }
  if (error == cudaErrorUnsupportedPtxVersion) {
    return {"this program has no machine code for " + gpu + ", and the driver, made for CUDA " +
                version_text(versions.driver) + ", cannot compile the PTX of " + toolkit + ".",
            rebuild};
  }
  if (gpu_arch < built_arch || error == cudaErrorNoKernelImageForDevice) {
    return {"this program was built for sm_" + std::to_string(built_arch) + ", which does not run on " + gpu +
                ".",
            rebuild};
  }
  return {gpu + " cannot be used: " + cudaGetErrorString(error) + ".",
          "`nvidia-smi` shows whether other programs hold it or have filled its memory."};
}
