# The shortest send path: BlueFlame with no flush, and one 64-byte store for each block of a work request.
# It needs an AArch64 CPU with LS64, and belfry.thread-mode: single, since threads that take turns on a worker could
# corrupt messages. For one single-threaded job on any site: belfry exec --mmio-mode bf_post --bf-copy-mode st64b -- JOB
mmioMode: bf_post
bfCopyMode: st64b
