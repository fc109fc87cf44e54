// Its reason is awkward for CSV and JSON: a formula, quotes, a line break, UTF-8 and a stray byte.
#include "mutant.h"

PREPARED_RUNG(Gemm /*p*/, Setup& /*setup*/) { Setup::skip("=1+1, \"a\\b\"\n\u00e9 \xff"); }
