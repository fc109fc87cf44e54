// The submission's kernels and variables.
#pragma once

#include "../calls.h"
#include "../channel.h"

// The file is nvcc's work. The runner supplies only names, so it cannot hand CUDA code of its own making.
void load_kernels(const char* fatbin);

void declare(Call which, Message& call);
void end_declarations();

// What CUDA knows as the kernel or variable that has this address in the runner, or null.
const void* find_symbol(const void* in_runner);

void* locate_managed(const void* in_runner);

cudaError_t launch(Message& call);
