#pragma once

// Opens the GPU so that its addresses are none of the runner's. If `confined`, kernels also cannot reach the
// server's ordinary memory, and it throws if the driver will not have it so.
void open_gpu_apart(bool confined);
