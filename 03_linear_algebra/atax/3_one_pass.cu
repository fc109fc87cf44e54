// One pass over A: a block holds a whole row in registers, and uses it for both products.
#include "whole_rows.h"

PREPARED_RUNG(Atax p, Setup& setup) { return without_teams(p, setup); }
