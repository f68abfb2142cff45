# One 64-byte store for each block of a work request, on RC and DC. It needs an AArch64 CPU with LS64, and is
# refused elsewhere. bfCopyMode auto picks st64b only where it works.
mmioMode: bf_post_mt
transports:
  rc_mlx5: {bfCopyMode: st64b}
  dc_mlx5: {bfCopyMode: st64b}
