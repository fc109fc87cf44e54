// Named ranges. `make explain` heads its report with them.
#pragma once

int nvtxRangePushA(const char* name);
int nvtxRangePop();
