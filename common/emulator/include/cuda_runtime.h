// Stands in for NVIDIA's header when CUDA code is built for the CPU. docs/emulator.md says what it covers.
#pragma once

#define CUDA_EMULATOR 1

#include "emulator/api.h"
#include "emulator/atomics.h"
#include "emulator/intrinsics.h"
#include "emulator/language.h"
#include "emulator/launch.h"
#include "emulator/vectors.h"
#include "emulator/warp.h"
