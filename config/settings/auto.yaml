# Let UCX choose both modes on each node, and publish that choice explicitly.
mmioMode: auto
bfCopyMode: auto
