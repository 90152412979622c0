/* The child of a ClusterLine; see discovery/cluster/frames.h. */
#pragma once

/* Serves its standard input until that ends, and then ends the process. */
_Noreturn void cluster_relay_run(void);
