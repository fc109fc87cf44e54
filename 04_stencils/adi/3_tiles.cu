// Tiles in shared memory. A whole block carries 32 lines in and out, coalesced in rows as in columns, and
// loads the next tile while one warp works through this one. A sweep still lasts as long as n divisions in a
// row.
#include "in_order.h"

using namespace stencils;

RUNG(Adi p) { launch_sweeps<InOrder>(p); }
