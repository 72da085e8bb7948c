// The number of cores that this process may use.
#pragma once

// The cores in its affinity mask, or fewer if a container's CPU quota is lower.
int cores_available(void);
