#pragma once

// The most memory that this process can have: the machine's, or less in a container or a batch job.
double host_memory_bytes();
