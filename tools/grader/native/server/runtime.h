#pragma once

#include "../calls.h"
#include "../channel.h"

// Makes one of the FORWARDED_CALLS for the runner.
void call_runtime(Call which, Message& call, Message& result);
