// The runner's line to the server.
#pragma once

#include "../calls.h"
#include "../channel.h"

// Sends a call, and gives its result. The runner ends here if the server has gone.
Message ask(Message call);
