// Books and IDEs include this header by habit. What they use of it is in cuda_runtime.h.
#pragma once

#include "cuda_runtime.h"
