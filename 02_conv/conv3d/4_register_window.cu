// A window in registers, as for 2DCONV. Read register_window.h.
#include "register_window.h"

RUNG(Conv3d p) { rows_are_aligned(p.A, p.nk) ? launch<pack_size>(p) : launch<1>(p); }
